"""A few senses in the format of WordNet's database, wndb(5WN)."""

from collections import defaultdict

LICENCE = "  1 Lines that start with a space hold the licence."
# By file: each sense's offset, its words, and its pointers as symbol, offset and part of speech.
SENSES = {
    "verb": {
        "01": ("cancel call_off", []),
        "02": ("open", ["! 03 v"]),
        "03": ("close shut", ["! 02 v"]),
        "04": ("buy purchase", ["! 05 v"]),
        "05": ("sell", ["! 04 v"]),
    },
    "noun": {
        "01": ("document", ["~ 02 n", "~ 03 n"]),
        "02": ("invoice bill", ["@ 01 n"]),
        "03": ("ticket", ["@ 01 n"]),
        "04": ("Bill Billy", []),
    },
    "adj": {"01": ("new(a)", ["! 02 s"]), "02": ("old", ["! 01 a"])},
    "adv": {"01": ("quickly fast", [])},
}
IRREGULAR = {"verb": ["bought buy"]}
PARTS = {"verb": "v", "noun": "n", "adj": "a", "adv": "r"}


def write_wordnet(folder):
    folder.mkdir()
    for name, senses in SENSES.items():
        part, data, offsets = PARTS[name], [LICENCE], defaultdict(list)
        for offset, (spelt, pointers) in senses.items():
            words = spelt.split()
            fields = [offset, "00", part, f"{len(words):02x}", *(f"{word} 0" for word in words)]
            fields += [f"{len(pointers):03}", *(f"{pointer} 0000" for pointer in pointers)]
            data.append(" ".join(fields) + " | a gloss")
            for word in words:
                offsets[word.partition("(")[0].lower()].append(offset)
        index = [f"{lemma} {part} {len(own)} 1 ! {len(own)} 0 {' '.join(own)}" for lemma, own in offsets.items()]
        (folder / f"data.{name}").write_text("\n".join(data))
        (folder / f"index.{name}").write_text("\n".join([LICENCE, *index]))
        (folder / f"{name}.exc").write_text("\n".join(IRREGULAR.get(name, [])))
    return folder
