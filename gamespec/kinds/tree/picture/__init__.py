"""The picture of a tree: choose what to show, lay it out, then draw it or write it as TikZ."""
