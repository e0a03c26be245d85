"use strict";

const POLL_MS = 300;
// A slider that rests this long overtakes a solve that has not answered yet.
const REST_MS = 80;
const STALE = "gamespec-stale";

const byId = (id) => document.getElementById(id);
const moves = new Map(); // name -> {value, written}
const rows = new Map(); // name -> {slider, element, range, box}
let current = null; // The newest request, the only one whose updates are shown.
let behind = false; // The sliders have moved since it was sent.
let restTimer;
let stamp = null;

function changed() {
  behind = true;
  byId("reset").disabled = moves.size === 0;
  byId("activity").textContent = "Solving…";
  byId("activity").classList.add("working");
  for (const id of ["answer", "picture"]) byId(id).classList.add(STALE);
  clearTimeout(restTimer);
  if (current && !current.answered) restTimer = setTimeout(solve, REST_MS);
  else solve();
}

async function solve() {
  clearTimeout(restTimer);
  current?.stop.abort();
  const request = (current = { stop: new AbortController(), answered: false });
  behind = false;
  try {
    const body = JSON.stringify(Object.fromEntries(moves));
    const response = await fetch("solve", { method: "POST", body, signal: request.stop.signal });
    if (!response.ok) return show({ answer: "That is not a number or a formula.", picture: "" });
    for await (const update of updatesOf(response)) {
      if (request !== current) return;
      show(update);
    }
  } catch {
    if (request === current) stamp = null; // Try again when the server is back.
  }
}

async function* updatesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

// The server has escaped every name in the HTML that it sends.
function show(update) {
  if ("game" in update && !behind) showGame(update.game);
  if ("progress" in update) byId("activity").textContent = `Solving… ${update.progress}`;
  if ("answer" in update) {
    byId("answer").innerHTML = update.answer;
    byId("answer").classList.remove(STALE);
    byId("activity").classList.remove("working");
    current.answered = true;
    byId("answer").getBoundingClientRect(); // Makes the wait before it dims start afresh.
    if (behind) return changed();
  }
  if ("picture" in update) showPicture(update.picture);
}

function showPicture(html) {
  byId("picture").innerHTML = html;
  byId("picture").classList.remove(STALE);
  byId("easel").hidden = !html;
  const image = byId("picture").querySelector("img");
  byId("download").hidden = !image;
  if (image) byId("download").href = image.src;
}

function showGame(game) {
  document.title = byId("title").textContent = game.title;
  byId("story").innerHTML = game.story;
  byId("flags").textContent = game.flags;
  // A slip in a half-edited file should not cost the sliders their places.
  if (!game.sound && game.sliders.length < rows.size) return;
  for (const name of moves.keys()) if (!game.moved.includes(name)) moves.delete(name);
  byId("reset").disabled = moves.size === 0;
  byId("no-sliders").hidden = game.sliders.length > 0;
  const names = game.sliders.map((slider) => slider.name);
  if (names.join() !== [...rows.keys()].join()) {
    rows.clear();
    names.forEach((name, index) => rows.set(name, newRow(name, index)));
    byId("sliders").replaceChildren(...[...rows.values()].map((row) => row.element));
  }
  for (const slider of game.sliders) place(rows.get(slider.name), slider);
}

function newRow(name, index) {
  const element = byId("slider").content.firstElementChild.cloneNode(true);
  const [range, box] = element.querySelectorAll("input");
  const row = { element, range, box, typing: false };
  range.id = `slider-${index}`;
  range.name = name;
  Object.assign(element.querySelector("label"), { textContent: name, htmlFor: range.id });
  box.setAttribute("aria-label", `Type a value for ${name}`);
  range.addEventListener("input", () => {
    const { low, step, text } = row.slider;
    const steps = Math.round((range.valueAsNumber - low) / step);
    box.value = Number(range.valueAsNumber.toPrecision(12));
    move(row, `${text.low} + ${steps} * (${text.step})`);
  });
  box.addEventListener("input", () => (row.typing = true));
  box.addEventListener("blur", () => (row.typing = false));
  box.addEventListener("change", () => move(row, box.value.trim()));
  return row;
}

function move(row, value) {
  const { name, written } = row.slider;
  row.typing = false;
  if (value) moves.set(name, { value, written });
  else moves.delete(name);
  row.element.classList.toggle("moved", moves.has(name));
  changed();
}

function place(row, slider) {
  row.slider = slider;
  row.element.classList.toggle("moved", moves.has(slider.name));
  row.element.querySelector(".low").textContent = slider.text.low;
  row.element.querySelector(".high").textContent = slider.text.high;
  // A step such as 5/7 is rounded, which could put the last stop just out of reach.
  const slack = slider.text.step.includes("/") ? slider.step * 1e-6 : 0;
  Object.assign(row.range, { min: slider.low, max: slider.high + slack, step: slider.step });
  row.range.value = slider.value;
  if (!row.typing) row.box.value = slider.text.value;
}

async function follow() {
  try {
    const latest = await (await fetch("stamp")).text();
    byId("offline").hidden = true;
    if (latest !== stamp) {
      stamp = latest;
      changed();
    }
  } catch {
    byId("offline").hidden = false;
    stamp = null;
  }
  setTimeout(follow, POLL_MS);
}

byId("reset").addEventListener("click", () => {
  moves.clear();
  changed();
});
follow();
