import subprocess

import numpy as np
import pytest
from conftest import TORCHRUN

from chatbot.encoders.folder import read_model
from chatbot.evaluation.language_model import NextWord
from chatbot.training.models import nplm


def test_nplm_examples_stay_inside_their_sentence():
    assert nplm.examples(np.array([1, 2, -1, -2, 3, -1]), 9, 2).tolist() == [
        [9, 9, 1],
        [9, 1, 2],
        [1, 2, 9],
        [9, 9, 3],
        [9, 3, 9],
    ]


SLICED = """
import numpy as np, torch
from chatbot.training.models.nplm import LanguageModel
torch.distributed.init_process_group("gloo")
rank, batch = torch.distributed.get_rank(), np.random.default_rng(0).integers(11, size=(20, 3))
models = [torch.manual_seed(0) and LanguageModel(np.arange(11), 4, 2, 5, True, *place) for place in ((0, 1), (rank, 2))]
whole, part = models
own = slice(6 * rank, 6 * rank + 6)
whole.output.weight.data[:] = torch.randn(11, 13, generator=torch.Generator().manual_seed(1))
part.table.load_state_dict(whole.table.state_dict())
part.hidden.load_state_dict(whole.hidden.state_dict())
part.output.weight.data[: 6 - rank] = whole.output.weight.data[own]
joined = whole.table(torch.tensor(batch[:, :2])).flatten(1)
scores = whole.output(torch.cat([whole.hidden(joined).tanh(), joined], 1))
losses = torch.nn.functional.cross_entropy(scores, torch.tensor(batch[:, 2])), part(batch)
torch.testing.assert_close(*losses)
sum(losses).backward()
for (name, one), two in zip(whole.named_parameters(), part.parameters()):
    torch.testing.assert_close(*((one.grad[own], two.grad[: 6 - rank]) if "output" in name else (one.grad, two.grad)))
print("equal", flush=True)
torch.distributed.barrier()
"""


def test_two_nplm_processes_give_the_gradients_of_one(tmp_path):
    (tmp_path / "sliced.py").write_text(SLICED)
    done = subprocess.run([*TORCHRUN, "sliced.py"], capture_output=True, text=True, timeout=200)
    assert done.stdout.count("equal") == 2, done.stderr


@pytest.mark.parametrize("options", [[], ["--direct"]])
def test_nplm_predicts_the_next_word(cli, tmp_path, options):
    (tmp_path / "text.txt").write_text("the cat sat on the mat\na dog sat by a door\n" * 300)
    cli("train", "nplm", "text.txt", "--words", "--dim", 16, "--out", "model", *options)
    assert [cli("vectors", "next", "model", text, "-n", 1).out.split()[1] for text in ("The cat sat", "a dog sat")] == [
        "on",
        "by",
    ]
    assert NextWord(read_model(tmp_path / "model")).after("a dog sat by a door", 1)[0][0] == "</s>"
