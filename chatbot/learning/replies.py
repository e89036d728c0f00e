"""Read an agent's reply: drop its courtesies, and find the stored answer that it gives."""

import re
from collections.abc import Mapping, Sequence

from chatbot.knowledge.entry import Answer, Entry
from chatbot.retrieval.engine import scratch_responder
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.weighing import Verdict
from chatbot.text.markup import readable
from chatbot.text.normalize import words
from chatbot.text.smalltalk import small_talk

_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_SALUTATION = re.compile(
    r"^(?:(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hallo)\b(?: (?:there|again|\[name\]|"
    r"(?:[A-Z][\w.]+ ?){1,2}))?\s*[,:!.–—-]+|(?i:hi|hello|hey)(?: there| \[name\])? |(?i:sure|of course|certainly"
    r"|no problem|okay|ok|great question|good question)\s*[,:!.–—-]+|\[name\][,:]|您?你?好[，,！!])\s*"
)
_SIGNATURE = re.compile(
    r"(?:\s+[\^*/~–—-]\s?(?:[A-Z][A-Za-z]{0,11}|\[name\])|\s*(?i:(?:best |kind |warm )?regards|best wishes|sincerely"
    r"|best,|cheers,|thanks,),?(?:\s+(?:[A-Z][\w.]*|\[name\]|the|team|support)){0,4}[.!]?)\s*$"
)
_COURTESY = re.compile(
    r"(?:many )?thank(?:s| you) (?:(?:so|very) much )?for\b|(?:i |we )?hope (?:this|that|it) helps|(?:please "
    r"|just )?let (?:me|us) know if"
    r"|is there anything else|anything else|(?:please )?(?:feel free|don't hesitate|do not hesitate) to"
    r"|have an? \w+ (?:day|evening|weekend|one)"
    r"|(?:i'm |i am |we're |we are |i'd be |we'd be |always )?(?:happy|glad|here|love) to (?:help|assist)|you're "
    r"(?:very )?welcome|my pleasure|no (?:problem|worries)"
    r"|(?:i'm |i am |we're |we are )?(?:so |very |really )?(?:sorry|apologi[sz]e|apologies) (?:to hear|for|about)|"
    r"(?:how|what) (?:can|may) (?:i|we) (?:help|assist|do)"
    r"|(?:just )?(?:one|a) (?:moment|second)|let me (?:check|look|see)|(?:good|great) question|sure$|of course$"
    r"|certainly$|name$|希望.{0,6}帮|感谢您"
)
_DEFLECTION = re.compile(
    r"\b(?:dm|dms|direct message|private message|pm us|message us|send us|let (?:us|me) know (?:the|your|what|which)"
    r"|get back to you|look into|looking into|"
    r"(?:please|kindly) (?:provide|specify|confirm|tell me|give me|share)|(?:i|we)(?: will|'ll)? need your|not "
    r"(?:quite )?(?:sure|understand)|don't (?:know|understand)|(?:can't|cannot|unable to) (?:help|answer)|rephrase"
    r"|no answer)\b",
    re.I,
)
# The outcome of one customer's business, which answers nobody else.
_OUTCOME = re.compile(
    r"^(?:\w+, )?(?:i'?m|i am) (?:very |so )?sorry,? but|^unfortunately\b|\bsuccessful(?:ly)?\b|\bi(?:'ve| have) "
    r"(?:now )?\w+ed\b"
    r"|\byour [\w ]{1,25} (?:has been|have been|is now|was|failed)\b|\byour \w+ are:|\btell (?:us|me) more\b"
    r"|^please (?:enter|send|type)\b",
    re.I,
)
LONGEST_COURTESY = 14
FOUND, RELEVANT, LEAD = 0.7, 0.3, 0.02
PARAPHRASE = 0.72


def substance(reply: str) -> str:
    """The reply without its greeting, signature and sentences of mere courtesy."""
    while (bare := _SIGNATURE.sub("", _SALUTATION.sub("", reply.strip()), 1)) != reply:
        reply = bare
    kept = reply
    for sentence in _SENTENCE.split(reply):
        said = " ".join(words(sentence))
        if (
            said.count(" ") < LONGEST_COURTESY
            and ":" not in sentence
            and (small_talk(sentence) or _COURTESY.match(said))
        ):
            kept = kept.replace(sentence, "", 1)
    kept = re.sub(r" {2,}", " ", _SIGNATURE.sub("", _SALUTATION.sub("", kept.strip()), 1)).strip()
    return kept[:1].upper() + kept[1:]


def informs(text: str) -> bool:
    """False for a reply that only asks for details, sends the person elsewhere or reports on their own case."""
    stated = [part for part in _SENTENCE.split(text) if part.strip() and not part.rstrip().endswith(("?", "？"))]
    return (
        bool(words(" ".join(stated)))
        and not _DEFLECTION.search(text)
        and not _OUTCOME.search(text)
        and 2 * sum(map(len, stated)) > len(text)
    )


def _key(text: str) -> str:
    return " ".join(words(text))


def _given(finder: Responder, reply: str, verdict: Verdict) -> tuple[int, bool] | None:
    said, scored = finder.reading(reply), []
    for match in verdict.matches:
        answer = verdict.answers[match.answer]
        stored = finder.reading(answer.questions[match.position])
        found, relevant = stored.coverage([said])[0], said.coverage([stored])[0]
        # "It costs $7" is not the stored "It costs $5".
        contradicts = verdict.guards.get(match.answer) in ("negation", "opposite", "swap", "name") or (
            said.codes - stored.codes and stored.codes - said.codes
        )
        if not contradicts and ((found >= FOUND and relevant >= RELEVANT) or match.similarity >= PARAPHRASE):
            scored.append(
                (found + relevant + match.spelling, int(answer.text), found >= FOUND or match.spelling >= FOUND)
            )
    scored.sort(reverse=True)
    return scored[0][1:] if scored and (len(scored) == 1 or scored[0][0] - scored[1][0] > LEAD) else None


def match_replies(bot: Responder, answers: Mapping[int, Answer], replies: Sequence[str]) -> dict[str, tuple[int, bool]]:
    """For each reply that gives a stored answer: its id, and whether it is given nearly word for word."""
    texts = {number: readable(answer.text) for number, answer in answers.items() if not answer.details.context_only}
    forms = {
        number: list(dict.fromkeys(filter(None, (_key(text), _key(substance(text)))))) for number, text in texts.items()
    }
    by_key = {key: number for number, keys in reversed(forms.items()) for key in keys}
    matched, unsure = dict[str, tuple[int, bool]](), dict[str, list[str]]()
    for reply in replies if by_key else ():
        core = substance(reply)
        # An answer may itself be a courtesy, and then nothing is left of the reply.
        keys = [
            _key(reply),
            _key(core),
            *(_key(_SALUTATION.sub("", part)) for part in ([] if core else _SENTENCE.split(reply))),
        ]
        if number := next(filter(None, map(by_key.get, keys)), None):
            matched[reply] = number, True
        elif keys[1]:
            unsure.setdefault(keys[1][:1500], []).append(reply)
    if unsure:
        # A second bot, whose questions are the first one's answers.
        finder = scratch_responder([Entry(str(number), [key[:1500]]) for key, number in by_key.items()], bot.encoder)
        for (core, same), verdict in zip(unsure.items(), finder.verdicts(list(unsure)), strict=True):
            if given := _given(finder, core, verdict):
                matched |= dict.fromkeys(same, given)
    return matched
