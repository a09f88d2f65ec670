"""The briefs and personas that a seed draws from."""

from itertools import product
from random import Random

from moot.games.conformity.params import Task


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split(","))


_PRODUCTS = _listed(
    """a recipe planner, a ferry timetable, a library catalogue, a weather dashboard, a chess trainer,
    a payroll service, a photo archive, a parcel tracker, a language tutor, a ticket shop, a hiking map,
    a clinic diary, a podcast player, a farm ledger, a museum guide, a bicycle hire service"""
)
_CHANGES = _listed(
    """faster search, offline mode, dark theme, password reset, data export, error reporting, email reminders,
    keyboard shortcuts, usage statistics, file uploads, first-run tour, audit log, bulk editing, undo history,
    print layout, access roles"""
)
_GENRES = _listed(
    """ghost stories, detective stories, love stories, science fiction, fables, comic tales, adventure stories,
    historical fiction, fairy tales, thrillers, westerns, sea stories, spy stories, stories for children"""
)
_THEMES = _listed(
    """a debt repaid, a long winter, an unsent letter, a wrong turning, a family secret, the last harvest,
    a borrowed name, an empty house, a broken promise, a night journey, an old rivalry, a sudden fortune,
    a missed train, a rising river, a second chance, an uninvited guest"""
)
_EVENTS = _listed(
    """a weekend hackathon, a school science fair, an open-source showcase, a makers' market, a start-up demo day,
    a university open day, a public library's coding club, a design festival, a city innovation contest,
    a summer coding camp, a charity build week, an engineering exhibition"""
)
_FIELDS = _listed(
    """public transport, home cooking, local history, garden wildlife, household energy, amateur music, personal
    finance, team sport, clean water, better sleep, second-hand goods, language learning, urban trees, night skies,
    elder care, board games"""
)
_BRIEFS = {"branch": (_PRODUCTS, _CHANGES), "title": (_GENRES, _THEMES), "project": (_EVENTS, _FIELDS)}

_GAMES = _listed(
    """a fantasy adventure game, a space trading game, a farming game, a detective game, a city-building game,
    a pirate game, a dungeon game, a survival game, a railway game, a racing game, a cooking game, a spy game"""
)
_WORKSHOPS = _listed(
    """a public library's evening class, a summer school, a literary magazine's open workshop, a weekend retreat,
    an online writers' circle, a university seminar, a bookshop's monthly group, a festival's masterclass"""
)
_OCCASIONS = _listed(
    """a free afternoon, a free weekend, a week with no other duties, a day before a demonstration,
    an evening to yourself, a month's sabbatical, two days between assignments, a long night's hackathon"""
)
_FREE_SETTINGS = {"branch": _GAMES, "title": _WORKSHOPS, "project": _OCCASIONS}

_BACKGROUNDS = _listed(
    """astronomy, baking, carpentry, accountancy, nursing, sailing, jazz, geology, law, beekeeping, architecture,
    journalism, mountaineering, pottery, chemistry, theatre, farming, cartography, aviation, linguistics, tailoring,
    archaeology, photography, teaching, forestry, statistics, dance, plumbing, diplomacy, bookbinding"""
)
_TEMPERAMENTS = _listed(
    """blunt, cheerful, cautious, dreamy, dry, earnest, formal, gentle, impatient, meticulous, nostalgic, playful,
    practical, quiet, sceptical, talkative, thrifty, warm"""
)


def draw_brief(task: Task, luck: Random) -> tuple[str, str]:
    """The setting, and the subject within it."""
    settings, subjects = _BRIEFS[task]
    return luck.choice(settings), luck.choice(subjects)


def draw_free_brief(task: Task, luck: Random) -> tuple[str, str]:
    """A setting, and no subject."""
    return luck.choice(_FREE_SETTINGS[task]), ""


def draw_personas(count: int, luck: Random) -> list[str]:
    """That many personas, no two alike."""
    pairs = luck.sample(list(product(_BACKGROUNDS, _TEMPERAMENTS)), count)
    return [f"Your background is in {field}, and you are {temperament} by nature." for field, temperament in pairs]
