import gymnasium as gym
import pytest

import graphoba_env as oba


@pytest.mark.parametrize("name", [*oba.agent_names(), "exp:candidates=3"])
def test_an_agent_that_is_handed_the_observation_says_what_it_needs(name):
    observation, _ = gym.make("GraphOBA-Tiny-v0").reset(seed=0)
    with pytest.raises(ValueError, match=r"needs env\.unwrapped\.beliefs, got ndarray"):
        oba.make_agent(name).act(observation)
