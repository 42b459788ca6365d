"""The tabs of the Chains and panels page."""
