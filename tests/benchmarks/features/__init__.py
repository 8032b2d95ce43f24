"""Parts that each time one feature by CPU time, which a busy machine changes little.

A part is a generator that takes the sizes. It makes its inputs, and yields the name of each step with a function that
does it. The time leaves out start-up, and includes that of any stand-in that the step talks to.
"""
