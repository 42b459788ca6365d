"""The CChains method: metrics, vertices, the four stages, and the reason for each decision."""
