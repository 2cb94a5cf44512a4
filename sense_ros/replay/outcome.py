"""How a replay went, for the report and the terminal alike."""

from dataclasses import dataclass, field

from sense_ros.replay.passes import Job, Pass


@dataclass
class Outcome:
    job: Job
    passes: list[Pass] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # variants that could not run, and files that were not written
    interrupted: bool = False
    disk_fault: str = ""

    @property
    def best(self) -> Pass:
        """By mIoU; the first where they are equal, or have none."""
        return max(self.passes, key=lambda done: done.miou or 0.0)

    @property
    def notices(self) -> list[str]:
        """What a reader should know before trusting the figures, one line each."""
        best = self.best
        notices = [*self.job.bag.damage, *self.failures]
        if self.interrupted or self.disk_fault:
            notices.append(f"{self.disk_fault or 'the replay was interrupted'}; only what had been done is here")
        elif any(best.shots.unpaired.values()):
            counts = (f"{count:,} on {topic}" for topic, count in best.shots.unpaired.items())
            notices.append(f"unpaired messages: {' and '.join(counts)}")
        if best.scorer and not best.scorer.frames:
            notices.append("no frame was scored: no truth image of its size has a frame's stamp or index")
        elif best.scorer and best.miou is None:
            notices.append("no IoU: no query is named as a class that occurs in the truth")
        if len(self.passes) > 1 and best.miou is None:
            notices.append("without scores against --truth no variant is best, so the first one is kept")
        for done in self.passes:
            for problem, count in done.summary.problems.items():
                if done is best or problem not in best.summary.problems:
                    variant = "" if done is best else f"{done.title}: "
                    notices.append(f"{variant}{problem}" + (f" ({count:,} times)" if count > 1 else ""))
        return notices
