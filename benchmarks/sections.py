"""Every benchmark: its name, and `module:function` within this folder.

A function yields its section of the results page (see `page.Output`), and its keyword arguments
are its options. It is imported only when it runs, so it may need a peer that is not installed.
"""

SECTIONS = {
    # Agents
    "leaderboard": "agents:leaderboard",
    "workers": "agents:workers",
    "recorded-crowds": "agents:recorded_crowds",
    "many-classes": "agents:many_classes",
    "active-learning": "baselines:generated",
    "optimal-size": "agents:optimal_size",
    # Learning
    "learned-market": "learned_tracks:market",
    "learned-crowds": "learned_tracks:real_crowds",
    "learned-gpt": "learned_tracks:gpt_or_expert",
    "learned-shipped": "learned_quality:shipped",
    "learned-scratch": "learned_quality:scratch",
    "learned-tree": "learned_quality:tree",
    "learned-elsewhere": "learned_quality:elsewhere",
    "readme-training": "learned_quality:readme_training",
    # The belief model auto
    "auto-gpt": "auto.models:gpt",
    "auto-classifiers": "auto.models:classifiers",
    "auto-crowds": "auto.crowds:all_answers",
    "auto-thin-crowds": "auto.crowds:thinned",
    "auto-random-labels": "auto.random_labels:rows",
    "auto-env": "auto.crowds:step_by_step",
    "auto-planetoid": "auto.citations:planetoid",
    "auto-accuracy": "auto.citations:two_classes",
    "auto-robustness": "auto.robustness:rows",
    "auto-claims": "auto.claims:rows",
    "graphlearning": "auto.graphlearning:rows",
    "text-features": "reading:text_quality",
    # Labelling campaigns
    "campaign-no-graph": "campaigns.without_a_graph:rows",
    "campaign-rare": "campaigns.rare:rows",
    "campaign-suspects": "campaigns.music:suspects",
    "campaign-activelab": "campaigns.music:bought_labels",
    "campaign-forecast": "campaigns.stopping:forecast",
    "campaign-audit": "campaigns.stopping:audit",
    # The papers
    "paper-figure-1": "papers.graphoba:figure_1",
    "paper-figure-2": "papers.graphoba:figure_2",
    "paper-figure-3": "papers.graphoba:figure_3",
    "paper-no-split": "papers.graphoba:no_split",
    "paper-priors": "papers.graphoba:priors",
    "paper-couplings": "papers.couplings:ablation",
    "paper-lock-in": "papers.graphoba:lock_in",
    "optkg-allocation": "papers.optkg:allocation",
    "optkg-policies": "papers.optkg:policies",
    "optkg-wrong-prior": "papers.optkg:wrong_prior",
    "optkg-rte": "papers.optkg:rte",
    # Speed
    "speed-headlines": "speed.headlines:rows",
    "speed-workloads": "speed.releases:workloads",
    "speed-auto": "speed.auto:workloads",
    "speed-auto-gcn": "speed.auto:against_gcn",
    "speed-auto-growth": "speed.auto:growth",
    "speed-training": "speed.releases:training",
    "speed-envs": "speed.interfaces:env_rows",
    "speed-agents": "speed.interfaces:agent_rows",
    "speed-commands": "speed.interfaces:command_rows",
    "speed-families": "speed.families:rows",
    "speed-growth": "speed.families:growth_rows",
    "speed-soak": "speed.families:soak_rows",
    "speed-learned": "learned_speed:decision_times",
    "speed-reading": "reading:times",
    "speed-texts": "campaigns.scale:times",
    "speed-suggest": "suggest_scale:times",
}
