"""The policy that does not think."""

from graphoba_env import Agent, Beliefs


class Uniform(Agent):
    """Takes any allowed action, with replacement."""

    def act(self, beliefs: Beliefs) -> int:
        action = int(self.rng.random() * self.check_beliefs(beliefs).n_actions)
        return action if beliefs.action_mask[action] else int(self.random_actions(beliefs, 1)[0])
