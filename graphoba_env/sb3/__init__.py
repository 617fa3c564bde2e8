"""All that knows Stable-Baselines3: its vector env, its models and its `predict`."""
