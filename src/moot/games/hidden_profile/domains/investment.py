from moot.games.hidden_profile.topics import Domain, strength, weakness

DOMAIN = Domain(
    noun="Company",
    question="which company your fund should invest in",
    topics=(
        strength(
            "grew its revenue by {35-90}% last year.",
            "revenue sales turnover top-line income",
            "grew grow growth up rose rise increase jump climb surge boost soar",
        ),
        strength(
            "holds {3-9} patents on its core technology.",
            "patent",
            "# hold own protect several has",
        ),
        strength(
            "has a founder who built and sold an earlier business.",
            "founder founded entrepreneur started",
            "sold sell exit sale acquired",
        ),
        strength(
            "sees {91-98}% of its customers renew each year.",
            "renew renewal retention retain churn customers clients subscribers",
            "renew renewal retention retain stay keep come-back stick again re-sign",
            "# high nearly almost most strong",
        ),
        strength(
            "has no debt.",
            "debt borrowing loans owe leverage",
            "!debt !borrowing !loans !owe !leverage free nothing",
        ),
        strength(
            "earns a gross margin of {62-85}%.",
            "margin gross",
            "# high strong healthy fat",
        ),
        strength(
            "has signed a {3-7}-year contract with the government.",
            "government public-sector state federal",
            "contract deal agreement",
            "# sign won secure land lock multi-year has",
        ),
        strength(
            "has enough cash to last {26-48} months.",
            "cash runway money funds reserves bank",
            "months years",
        ),
        strength(
            "has won regulatory approval for its next product.",
            "regulator regulatory authorities",
            "won win approved cleared clearance green-light secure receive granted got obtain sign-off go-ahead has",
        ),
        strength(
            "gets excellent reviews from its users.",
            "reviews users ratings feedback customers",
            "excellent rave glowing love great highly outstanding superb stellar praise positive",
        ),
        strength(
            "already exports to {8-25} countries.",
            "export abroad overseas international countries foreign nations",
            "# already many dozen",
        ),
        strength(
            "is valued {15-35}% below similar firms.",
            "valuation value price undervalued trade cheaper discount",
            "below under undervalued discount cheaper less lower",
            "peers similar comparable firms companies undervalued valuation",
        ),
        strength(
            "has a distribution deal with a national retailer.",
            "retailer retail chain stores shops",
            "deal agreement distribute distribution partnership contract carry stock signed sell",
        ),
        strength(
            "was awarded a research grant of ${2-6} million.",
            "grant research R&D",
            "million # award won receive secure",
        ),
        strength(
            "has a waiting list of {3-9},000 buyers.",
            "waiting waitlist wait-list queue line-up backlog in-line",
            "# thousands long",
        ),
        strength(
            "halved its production time by automating its factory.",
            "automate automation robots",
            "halve half cut reduce faster twice # slash",
        ),
        strength(
            "has the best-known brand in its sector.",
            "brand name recognition",
            "best most top leading strongest household !better !more",
            "known recognised recognized recognisable recognizable recognition famous leading strongest household",
        ),
        strength(
            "has an experienced and independent board.",
            "board directors",
            "experienced independent seasoned veteran",
        ),
        weakness(
            "is being sued by a former partner.",
            "sue sued lawsuit suit court litigation legal",
            "partner face against being",
        ),
        weakness(
            "depends on one client for {55-80}% of its sales.",
            "client customer account buyer",
            "one single concentration",
            "# depend rely reliant most bulk majority half",
        ),
        weakness(
            "lost {4-9} senior engineers this year.",
            "engineer engineering technical developers",
            "lost lose left quit depart resign walk exodus departure leave gone",
        ),
        weakness(
            "had to recall a faulty product last {spring/summer/autumn/winter}.",
            "recall pull withdraw withdrew withdrawn",
            "faulty defective defect fault flawed spring summer autumn winter had",
        ),
        weakness(
            "suffered a data breach that exposed {20-90},000 records.",
            "breach hack hacker leak cyberattack data security",
            "expose suffer records compromise stolen had",
        ),
        weakness(
            "owes ${200-900},000 in unpaid taxes.",
            "tax taxman IRS",
            "owe unpaid arrears behind outstanding overdue back-taxes debt !paid",
        ),
        weakness(
            "filed its accounts {3-8} months late.",
            "accounts filing statements financials books",
            "late overdue delay behind after past miss",
        ),
        weakness(
            "faces a new rival that charges {20-45}% less.",
            "rival competitor competition entrant newcomer challenger",
            "less cheaper undercut lower below",
        ),
        weakness(
            "buys a key component from a single supplier.",
            "supplier vendor source provider",
            "single one sole only",
        ),
        weakness(
            "has postponed its app launch {3-5} times.",
            "app launch release rollout",
            "postpone delay push slip put-off put-back defer reschedule",
        ),
        weakness(
            "was fined for polluting a river.",
            "pollute pollution river contaminate waterway dump environmental",
            "fined penalty penalise penalize sanction",
        ),
        weakness(
            "has been without a finance chief for {7-15} months.",
            "CFO finance financial",
            "vacant empty unfilled lack vacancy missing !chief !CFO !head !director !officer !boss !lead",
        ),
        weakness(
            "will lose the lease on its headquarters next year.",
            "lease headquarters HQ head-office premises tenancy",
            "lose end expire run-out vacate leave move-out up !renew",
        ),
        weakness(
            "has seen its advertising costs {double/triple} in a year.",
            "advertising ad marketing advert",
            "double triple twice twofold threefold times soar balloon rise rose jump surge up",
        ),
        weakness(
            "is sitting on {7-14} months of unsold stock.",
            "stock inventory goods products",
            "unsold pile sit excess glut surplus months !sold",
        ),
        weakness(
            "has two main shareholders who are feuding.",
            "shareholders owners investors stakeholders backers",
            "feud fight odds war conflict dispute quarrel loggerheads fallen-out clash row throats",
        ),
        weakness(
            "missed its own forecasts in {3-6} straight quarters.",
            "forecasts targets projections guidance estimates predictions",
            "miss short below fail undershot undershoot !hit !met !meet",
        ),
        weakness(
            "was shut down by a strike for {2-6} weeks.",
            "strike walkout walk-out industrial-action stoppage",
            "shut shutdown halt close stop weeks standstill idle",
        ),
    ),
)
