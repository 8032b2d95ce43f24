"""Reading what an agent says about its work, with a model that is fitted by `python -m tests.fitting`."""
