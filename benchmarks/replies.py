"""Print every reply on the sets, a line each, to compare two versions of the code with `diff`."""

import json

from common import OTHER_LANGUAGES, SUITE, cases, parser

from chatbot import Bot

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--encoder")
    arguments.add_argument("--sets", nargs="+", default=[*SUITE, *OTHER_LANGUAGES])
    options = arguments.parse_args()
    for name in options.sets:
        bot = Bot.from_files(options.data / "qa" / name / "db.csv", encoder=options.encoder)
        questions = [case.question for case in cases(options.data, name, "test")]
        for question, reply in zip(questions, bot.ask_many(questions), strict=True):
            ranked = [(found.id, found.question, found.score, found.guard) for found in reply.candidates]
            print(json.dumps([name, question, reply.kind, reply.confidence, ranked], ensure_ascii=False))
