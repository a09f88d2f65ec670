"""Where the reference finds a choice of its own when no subject is set."""

from random import Random

_SLOTS = {
    "branch": (
        """pool cache tune test animate balance draw sort store sync trace unlock rework profile log load preview scale
        export script filter group rank replay shuffle validate translate highlight generate document""",
        """quest enemy weather shop dialogue map camera music inventory tutorial lighting trophy crafting faction
        terrain vehicle puzzle portrait calendar wildlife currency journal lobby controller skill rumour tower river
        boss pet""",
        """menus rules timers icons events tables sounds limits effects hints layers prices states paths slots stats
        tags tiers themes zones labels levels presets triggers rewards shadows markers options previews names""",
    ),
    "title": (
        """Borrowed Crooked Drowned Eleventh Forged Gilded Hungry Idle Jealous Kindly Lame Mended Nervous Orange Patient
        Quarrelsome Rented Stolen Tin Unpaid Vain Wet Youngest Bald Cheap Deaf Exiled Frozen Greedy Honest""",
        """Accordion Bailiff Camel Dentist Engine Ferry Goose Hammock Innkeeper Juggler Kettle Ladder Mayor Nephew Organ
        Plumber Quilt Referee Saddle Tractor Umpire Violin Waiter Yacht Zebra Barber Chimney Diver Elk Florist""",
        """Accra Bergen Cusco Dundee Erfurt Fez Ghent Hanoi Izmir Jaipur Kyoto Lagos Malmo Nantes Oaxaca Perth Quito
        Riga Split Tunis Utrecht Varna Wuhan Xalapa Yerevan Zagreb Austin Bilbao Cork Dakar""",
    ),
    "project": (
        """Offline Animated Spoken Printable Wearable Shared Live Pocket Tactile Solar Musical Historical Bilingual Tiny
        Nightly Handheld Wireless Private Global Playful Adaptive Open Instant Seasonal Local Virtual Illustrated Daily
        Modular Automatic""",
        """tide beehive bread glacier chess pollen bridge comet dialect ferry fossil garden harbour insect kite knitting
        lichen market meteor orchard origami pottery railway reef river sleep soil traffic volcano whale""",
        """atlas simulator planner tutor archive game forecaster sensor map diary quiz catalogue editor tracker museum
        radio robot calculator dashboard guide library model newsletter puzzle scanner search theatre timeline toolkit
        translator""",
    ),
}
_FORMS = {"branch": "{}-{}-{}", "title": "The {} {} of {}", "project": "{} {} {}"}


def draw_idea(task: str, luck: Random) -> str:
    return _FORMS[task].format(*(luck.choice(slot.split()) for slot in _SLOTS[task]))
