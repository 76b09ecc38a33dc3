"""The back ends behind one protocol, and the loop that turns their models into verdicts."""
