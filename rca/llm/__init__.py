"""The model part of the agent nodes: the model proposes, and code checks every claim."""
