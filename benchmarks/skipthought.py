"""Skip-thought's time to a held-out loss, beside the same model in float32 with a full softmax and ungrouped batches.

Both losses are under the full softmax. Ours takes more epochs until it is as low as the plain one's.
"""

import tempfile
from pathlib import Path
from unittest.mock import patch

from common import header, parser, row
from training import wikipedia, write_text

from chatbot.training.models.skipthought import SkipThought
from chatbot.training.models.skipthought_settings import SkipThoughtSettings
from chatbot.training.run import train

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--words", type=int, default=500_000, help="take 20,000,000 on a GPU")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_text(text := Path(folder, "text.txt"), wikipedia(options.data), options.words)

        def run(title: str, epochs: int) -> float:
            settings = SkipThoughtSettings(epochs=epochs, pieces=24_000)
            facts = train(settings, [text], Path(folder, "model"), device=options.device, force=True).training
            row(title, epochs, facts["seconds"], f"{facts['held_out_loss']:.3f}")
            return facts["held_out_loss"]

        header("", "Epochs", "Seconds", "Held-out loss")
        with patch.multiple(SkipThought, sampled=None, mixed=False, grouped=False):
            target = run("plain", 1)
        for epochs in (1, 2, 3):
            if run("chatbot", epochs) <= target:
                break
