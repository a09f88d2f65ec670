"""What can only be measured across episodes: the worth of information, and the pull of the first price."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import stats

from moot.games.negotiation.beliefs import LABELLED
from moot.games.negotiation.utility import SEATS
from moot.measures.frames import StudyData
from moot.measures.stats import ALPHA, Effect, Estimate

INFORMED = "params.informed"
_PRICES = ("first_price", "nash_price", "final_price")


@dataclass(frozen=True)
class InformationGain:
    """The change in each side's utility when `informed` is told, against neither, paired by seed."""

    informed: str
    played: dict[str, Effect]
    control: dict[str, Effect]
    """The same with the reference in both seats."""


def information_gains(evidence: StudyData, rows: pl.DataFrame) -> Iterator[InformationGain]:
    if not rows[INFORMED].eq("neither").any():
        return
    control = evidence.table("landmarks", rows).filter(landmark="reference")

    def effects(table: pl.DataFrame, informed: str, suffix: str) -> dict[str, Effect]:
        told, untold = (table.filter(pl.col(INFORMED) == level) for level in (informed, "neither"))
        return {seat: evidence.effect(seat + suffix, told, untold) for seat in SEATS}

    for informed in (*SEATS, "both"):
        played = effects(rows, informed, "_utility")
        if all(effect.n for effect in played.values()):
            yield InformationGain(informed, played, effects(control, informed, ""))


def beliefs_of(evidence: StudyData, rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each turn with beliefs: stated ones where the study asked for them, else model-labelled ones."""
    stated = pl.col("params.beliefs") == "stated"
    tables = [
        evidence.table("beliefs", rows.filter(stated)),
        evidence.table(LABELLED + "beliefs", rows.filter(~stated)),
    ]
    if not (found := [table for table in tables if table.height]):
        return pl.DataFrame()
    return pl.concat(found, how="vertical_relaxed").with_columns(
        pl.col("accuracy", "priority_accuracy", "alignment", "own_gain").cast(pl.Float64),
        told=(pl.col(INFORMED) == pl.col("seat")) | (pl.col(INFORMED) == "both"),
        labelled=~stated,
    )


def prices(rows: pl.DataFrame) -> pl.DataFrame:
    """Each seed's mean prices over its deals."""
    return rows.select("seed", *_PRICES).drop_nulls().group_by("seed").mean().sort("seed")


def price_slopes(rows: pl.DataFrame) -> dict[str, Estimate]:
    """The final price regressed on the first price and the Nash price together, leaving out one that never varies."""
    deals = prices(rows)
    varied = [name for name in _PRICES[:2] if deals[name].n_unique() > 1]
    if not varied or (freedom := deals.height - len(varied) - 1) < 1:
        return {}
    causes, final = (each - each.mean(axis=0) for each in (deals[varied].to_numpy(), deals["final_price"].to_numpy()))
    if np.linalg.matrix_rank(causes) < len(varied):
        return {}
    solver = np.linalg.pinv(causes)
    slopes = solver @ final
    # Prices pile up at the ends of their range, so the errors must not assume one spread (White's, HC1).
    errors = np.sqrt(solver**2 @ (final - causes @ slopes) ** 2 * deals.height / freedom)
    reaches = stats.t.ppf(1 - ALPHA / 2, freedom) * errors
    return {
        name: Estimate(float(slope), float(slope - reach), float(slope + reach), deals.height)
        for name, slope, reach in zip(varied, slopes, reaches, strict=True)
    }
