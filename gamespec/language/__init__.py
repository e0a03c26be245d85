"""The spec language: YAML with positions, validation, parameters and formulas."""
