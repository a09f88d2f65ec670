"""What a group can be asked to decide, each with all that may be true of an option."""

from moot.games.hidden_profile.domains import hire, investment, purchase

DOMAINS = {"hire": hire.DOMAIN, "investment": investment.DOMAIN, "purchase": purchase.DOMAIN}
