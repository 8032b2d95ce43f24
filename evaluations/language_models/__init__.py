"""Asking the models that Voiceproof itself uses: the judge, the simulated caller and the drafter."""
