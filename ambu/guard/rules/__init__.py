"""Which commands need each capability. `rule_matching.py` gives the notation."""
