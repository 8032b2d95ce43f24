"""What people say about calls: the queue, labels, calibration, and a scenario from a call."""
