"""What `chatbot train sgns` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from chatbot.training.models.shared.word_settings import LR_WHEN_CONTINUED, WORD2VEC_LR, Word2VecSettings

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

TREE_LR = 0.025  # Word2vec's own for skip-gram.


@dataclass(frozen=True, kw_only=True)
class SkipGramSettings(Word2VecSettings):
    """Skip-gram word vectors: each word predicts its neighbours."""

    name = "sgns"
    default_rules: ClassVar = {
        **Word2VecSettings.default_rules,
        "lr": f"{WORD2VEC_LR}, or less with a large --window and --negatives; {TREE_LR} with --loss hierarchical; "
        f"{LR_WHEN_CONTINUED}",
    }

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.sgns import skip_gram

        return skip_gram(self, job)
