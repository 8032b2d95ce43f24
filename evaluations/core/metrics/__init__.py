"""The metrics that a scorecard is made of. A check is its settings and one method; its form is made from those."""
