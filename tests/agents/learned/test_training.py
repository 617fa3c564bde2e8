import copy
import csv
import shlex

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from typer.testing import CliRunner

import graphoba_env as oba
from graphoba_agents.learned import Learned, VertexPolicy, ppo, train
from graphoba_agents.learned.optimiser import Optimiser
from graphoba_agents.learned.run import Run
from graphoba_agents.learned.settings import DEFAULTS, training_env
from graphoba_env.cli.app import build_app

SMALL = {"n_vertices": 20, "budget": 5}
UPDATE = 64 * 5


def command(*words):
    return CliRunner().invoke(build_app(), ["train", *map(str, words)])


def steps_in(folder):
    with (folder / "curve.csv").open() as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


def test_the_exported_network_gives_the_policys_logits_at_another_size():
    small = oba.FeatureObservation(gym.make("GraphOBA-Random-v0", **SMALL))
    policy = PPO(VertexPolicy, small, seed=0, device="cpu").policy
    env = oba.FeatureObservation(gym.make("GraphOBA-Random-v0", n_vertices=150))
    env.reset(seed=0)
    for action in [4, 9] + [1] * 20:
        observation, *_ = env.step(action)
    logits = policy.mlp_extractor.forward_actor(torch.tensor(observation[None]))[0].detach()
    scores = Learned(network=policy.network()).scores(env.unwrapped.beliefs)
    np.testing.assert_allclose(scores, logits, atol=1e-4)


def test_the_plain_policy_never_picks_what_is_not_labelable():
    problem = oba.Problem.from_edges([(0, 1), (0, 2)], theta=[0.9] * 4, labelable=[1, 3])
    env = oba.FeatureObservation(gym.make("GraphOBA-v0", problem=problem))
    model = PPO(VertexPolicy, env, seed=0, device="cpu")
    assert set(model.predict(np.array([env.reset()[0]] * 100))[0]) == {1, 3}


def test_the_sampled_loss_has_the_gradient_of_ppo_on_all_vertices():
    settings = DEFAULTS | {"ent_coef": 0.5}
    learner = ppo.Learner(*training_env("GraphOBA-Random-v0", SMALL), settings, 0, "cpu")
    learner.env.step(np.zeros(64, int))
    rows = torch.tensor(learner.env.step(np.ones(64, int))[0][:1])
    torch.manual_seed(0)
    old = (learner.scorer.logits(rows).detach() + 0.05 * torch.randn(20)).log_softmax(dim=1)
    draws = torch.multinomial(old[0].exp(), 50_000, replacement=True)
    one = torch.ones(1)
    batch = ppo.Rollout(rows[:, draws], old[:, draws], torch.zeros(1, 68), one, one)
    policy = torch.distributions.Categorical(logits=learner.scorer.logits(rows))
    exact = -(policy.log_prob(draws[0]) - old[0, draws[0]]).exp() - 0.5 * policy.entropy()
    wanted, found = (
        torch.autograd.grad(loss, learner.scorer.first.weight)[0]
        for loss in (exact, learner.loss(batch))
    )
    assert (found - wanted).norm() < 0.03 * wanted.norm()


def test_advantages_are_discounted_returns_less_the_value():
    rewards, ended = np.array([[1.0], [2], [4]]), np.array([[0.0], [1], [0]])
    values = np.array([[10.0], [20], [30], [40]])
    advantages = ppo.generalised_advantages(rewards, values, ended, 0.5, 1)
    assert advantages[:, 0].tolist() == [1 + 0.5 * 2 - 10, 2 - 20, 4 + 0.5 * 40 - 30]


def test_the_optimiser_takes_the_steps_of_torchs_class():
    ours = torch.nn.Linear(3, 2)
    theirs, inputs = copy.deepcopy(ours), torch.randn(5, 3)
    optimiser = Optimiser(ours, eps=0.01, weight_decay=0.3)
    reference = torch.optim.AdamW(theirs.parameters(), lr=0.1, eps=0.01, weight_decay=0.3)
    for loss in [lambda model: model(inputs).square().sum(), lambda model: model.bias.sum()] * 2:
        optimiser.step(loss(ours), 0.1)
        arrays, optimiser = optimiser.arrays(), Optimiser(ours, eps=0.01, weight_decay=0.3)
        optimiser.restore(arrays)
        reference.zero_grad()
        loss(theirs).backward()
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_an_update_is_the_same_in_parts_and_gives_torch_its_threads_back(monkeypatch):
    def weights_after_update(n_threads):
        torch.set_num_threads(n_threads)
        learner = ppo.Learner(*training_env("GraphOBA-Random-v0", SMALL), DEFAULTS, 0, "cpu")
        learner.update(1)
        assert torch.get_num_threads() == n_threads
        return learner.weights().first

    before, whole = torch.get_num_threads(), weights_after_update(1)
    monkeypatch.setattr(ppo, "PART_ROWS", 500)
    np.testing.assert_allclose(weights_after_update(3), whole, atol=1e-5)
    torch.set_num_threads(before)


def test_training_leaves_the_callers_random_streams_alone(tmp_path):
    before = torch.get_rng_state()
    train(tmp_path, steps=1, **SMALL)
    assert torch.equal(torch.get_rng_state(), before)


def test_training_learns_to_shun_a_hub_that_misleads_its_neighbours(tmp_path):
    problem = oba.Problem.from_edges(
        [(0, 1), (0, 2), (0, 3)], theta=[1, 0, 0, 0, 1], labelable=[0, 4]
    )
    options = {"problem": problem, "budget": 1, "tie_class": 0}
    beliefs = gym.make("GraphOBA-v0", **options).unwrapped.beliefs
    assert (
        train(tmp_path, "GraphOBA-v0", 1, ppo={"learning_rate": 0.02}, **options).act(beliefs) == 0
    )
    assert train(tmp_path, steps=1500, resume=True, **options).act(beliefs) == 4
    returns = [mean for _, _, mean in Run.load(tmp_path)[0].curve]
    assert returns[0] < -1 < 0 < returns[-1]


def test_the_recorded_command_makes_the_same_agent(tmp_path):
    first = train(tmp_path / "a", steps=400, seed=3, ppo={"gamma": 0.5}, device="cpu", **SMALL)
    words = shlex.split(first.network.origin["command"])
    assert command(*words[2:-1], tmp_path / "b", "--device=cpu").exit_code == 0
    np.testing.assert_equal(vars(Learned(path=tmp_path / "b").network), vars(first.network))
    assert (tmp_path / "b" / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_an_agent_knows_the_belief_model_that_it_was_trained_on(tmp_path, trained):
    assert train(tmp_path, steps=1, inference="independent", **SMALL).made_for == "independent"
    assert Learned(path=trained).made_for is None


def test_an_interrupted_run_goes_on_from_its_last_update(tmp_path, monkeypatch):
    update, states, seeds = ppo.Learner.update, [], []

    def watched(model, rate):
        states.append({name: array.copy() for name, array in model.arrays().items()})
        seeds.append(model.seed)
        mean_return = update(model, rate)
        if len(states) == 3:
            raise KeyboardInterrupt
        return mean_return

    monkeypatch.setattr(ppo.Learner, "update", watched)
    result = command("--out", tmp_path, "--steps", 4 * UPDATE, "--set=n_vertices=20")
    assert result.exit_code == 130
    assert "--resume" in result.stderr
    assert Learned(path=tmp_path).network.origin["steps_done"] == 2 * UPDATE

    assert command("--out", tmp_path, "--resume").exit_code == 0
    assert any(name.endswith(":exp_avg_sq") for name in states[2])
    np.testing.assert_equal(states[3], states[2])
    assert steps_in(tmp_path) == [UPDATE, 2 * UPDATE, 3 * UPDATE, 4 * UPDATE]
    assert seeds[3] != seeds[0]
    assert min(seeds) >= oba.RESERVED_SEEDS.stop


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train(folder, steps=UPDATE, **SMALL)
    return folder


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--resume or --overwrite"),
        (["--resume", "--overwrite"], "choose one"),
        (["--resume", "--set", "budget=6"], "the run had budget=5"),
        (["--resume", "GraphOBA-Tree-v0"], "the run had env=GraphOBA-Random-v0"),
        (["--resume", "--steps", "10"], "counts the whole run"),
        (["--overwrite", "Nowhere-v0"], "unknown env"),
        (["--overwrite", "CartPole-v1"], "unknown env"),
        (["--overwrite", "GraphOBA-Workers-v0"], "workers=False"),
        (["--overwrite", "--set", "colour=1"], "unknown option 'colour'"),
        (["--overwrite", "--set", "n_vertices=100001"], "limit of 100,000"),
        (["--overwrite", "--ppo", "gamma=2"], "gamma must be"),
        (["--overwrite", "--device", "cuda:99"], "device 'cuda:99'"),
        (["--overwrite", "--steps", "0"], "steps must be"),
    ],
)
def test_a_mistake_is_named_and_costs_nothing(trained, words, message):
    before = {file.name: file.read_bytes() for file in trained.iterdir()}
    result = command("--out", trained, *words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert {file.name: file.read_bytes() for file in trained.iterdir()} == before


def test_two_runs_cannot_share_a_folder(trained):
    with (
        oba.locked(trained / "checkpoint.npz"),
        pytest.raises(BlockingIOError, match="another run"),
    ):
        train(trained, steps=2 * UPDATE, resume=True)


def test_a_checkpoint_that_is_missing_cut_or_pickled_is_refused(trained, tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing to resume"):
        Run.load(tmp_path)
    file = tmp_path / "checkpoint.npz"
    file.write_bytes((trained / file.name).read_bytes()[:1000])
    with pytest.raises(ValueError, match="damaged"):
        Run.load(tmp_path)
    np.savez(file, **np.load(trained / file.name), extra=np.array([{}], object))
    with pytest.raises(ValueError, match="damaged"):
        Run.load(tmp_path)


def test_a_problem_in_memory_must_be_given_again(tmp_path):
    options = {"problem": oba.Problem.from_edges([(0, 1)], theta=[0.9, 0.8, 0.1]), "budget": 2}
    train(tmp_path, "GraphOBA-v0", 1, **options)
    with pytest.raises(ValueError, match="pass problem="):
        train(tmp_path, steps=200, resume=True)
    train(tmp_path, steps=200, resume=True, **options)
    assert steps_in(tmp_path) == [128, 256]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_that_diverges_says_so(tmp_path):
    with pytest.raises(ValueError, match="training diverged"):
        train(tmp_path, steps=100_000, n_vertices=8, ppo={"learning_rate": 1e9})
