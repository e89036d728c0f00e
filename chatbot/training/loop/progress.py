"""A progress bar on standard error; in a log file, a line every half minute."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LOG_SECONDS = 30


class Bar:
    def __init__(self, title: str, total: float, unit: str, visible: bool = True) -> None:
        self.title = title
        self.total = total
        self.unit = unit
        self.visible = visible
        self.console = Console(stderr=True, highlight=False, markup=False)
        columns = TextColumn(title), BarColumn(24), TextColumn("{task.description}")
        live = visible and self.console.is_terminal
        self.progress = Progress(*columns, console=self.console, disable=not live, transient=True, refresh_per_second=4)
        self.task = self.progress.add_task("", total=total)
        self.first: tuple[float, float] | None = None
        self.logged = time.monotonic()

    def __enter__(self) -> Self:
        self.progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self.progress.disable:
            self.progress.stop()

    def show(self, done: float, note: str = "") -> None:
        now = time.monotonic()
        # Timing starts after the first step, which compiles kernels and may follow a resume.
        self.first = self.first or (now, done)
        began, done_at_first = self.first
        if done <= done_at_first or now <= began:
            return
        rate = (done - done_at_first) / (now - began)
        left = timedelta(seconds=round(max(0, self.total - done) / rate))
        text = f"{done / self.total:4.0%}  {rate:,.0f} {self.unit}/s  {note}  {left} left"
        self.progress.update(self.task, completed=done, description=text)
        if self.visible and self.progress.disable and now - self.logged > LOG_SECONDS:
            self.logged = now
            self.console.print(self.title, text, soft_wrap=True)
