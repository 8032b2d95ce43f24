"""The tool with which a model presses keys, when the far end is a phone menu."""

from scenarios_app.spec.base import Row

NAME = "press_keys"
DEFINITION: Row = {
    "name": NAME,
    "description": "Press keys on the telephone's keypad, as a phone menu asks. Then wait for its answer in silence.",
    "parameters": {
        "type": "object",
        "properties": {"keys": {"type": "string", "description": "The keys in order, of 0 to 9, * and #."}},
        "required": ["keys"],
    },
}
NO_KEYS = 'Give "keys", made of 0 to 9, * and #.'
