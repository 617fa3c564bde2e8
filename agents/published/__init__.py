"""Published methods of active learning on graphs, as baselines."""
