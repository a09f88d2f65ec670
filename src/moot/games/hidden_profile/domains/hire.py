from moot.games.hidden_profile.topics import Domain, strength, weakness

DOMAIN = Domain(
    noun="Candidate",
    question="which candidate to hire as operations manager",
    topics=(
        strength(
            "has led a team of {12-40} people.",
            "team people staff employees reports group workforce headcount person workers",
            "lead led manage head supervise oversaw oversee ran run charge direct boss",
            "# dozens large big",
        ),
        strength(
            "cut running costs by {8-22}% in their last job.",
            "costs expenses spending expenditure overheads outgoings bills",
            "cut reduce lower save trim slash down shave drop fell decrease",
        ),
        strength(
            "speaks fluent {German/Spanish/French/Japanese}, which our main client uses.",
            "German Spanish French Japanese language tongue",
            "fluent fluency speak speaker native converse command proficient bilingual",
        ),
        strength(
            "received glowing references from {2-4} former managers.",
            "references referees recommendations recommend former-managers ex-managers bosses supervisors",
            "glowing praise excellent strong rave highly enthusiastic great stellar outstanding vouch warm positive",
        ),
        strength(
            "holds a master's degree in logistics.",
            "master's MSc postgraduate graduate degree",
            "logistics supply-chain hold earned",
        ),
        strength(
            "can start within {5-14} days.",
            "start begin join available availability onboard on-board notice",
            "days week fortnight soon immediately quick right-away",
        ),
        strength(
            "scored {91-98}% on our reasoning test.",
            "test assessment exam reasoning aptitude",
            "# ace top high excellent near-perfect",
        ),
        strength(
            "mentored {3-7} junior colleagues who were later promoted.",
            "mentor coach mentee guide train develop protégés wing",
            "promote promotion advance moved-up move-up rose juniors senior",
        ),
        strength(
            "won an industry award for innovation.",
            "award prize honour honor trophy accolade recognise recognize recognition",
            "won win innovation innovative receive earn",
        ),
        strength(
            "is an expert in the planning software that we use.",
            "software tool system program platform application",
            "expert expertise master mastery proficient inside-out skilled fluent deep command specialist thorough",
        ),
        strength(
            "stayed calm during a warehouse {fire/flood} and kept orders moving.",
            "fire flood crisis emergency blaze pressure",
            "calm cool composed composure head steady level-headed unflappable !panic",
        ),
        strength(
            "negotiated better terms with {4-9} suppliers.",
            "suppliers vendors",
            "better improve favourable favorable cheaper renegotiate negotiated",
        ),
        strength(
            "ran a site for {3-6} years without a single accident.",
            "accident injury incident safety hurt",
            "!accident !injury !incident !hurt accident-free injury-free incident-free spotless perfect clean flawless",
        ),
        strength(
            "gave a clear and persuasive presentation to the panel.",
            "presentation present talk pitch panel",
            "clear persuasive convince compelling lucid impress strong excellent persuade",
        ),
        strength(
            "has a wide network of contacts among freight carriers.",
            "freight carriers hauliers haulage shipping shippers transport network",
            "wide broad extensive many lots plenty well-connected large numerous loads strong",
        ),
        strength(
            "opened a new depot {3-8} weeks ahead of schedule.",
            "depot facility warehouse hub distribution-centre",
            "ahead early earlier sooner before beat",
        ),
        strength(
            "settled a dispute with a union and averted a strike.",
            "union strike walkout labour labor industrial-action",
            "settle avert resolve prevent avoid defuse head-off stop stave end",
        ),
        strength(
            "raised customer satisfaction by {10-25} points.",
            "satisfaction satisfied happier happiness CSAT customer client",
            "raise boost lift improve increase up rose jump climb happier",
        ),
        weakness(
            "arrived {20-50} minutes late for the interview.",
            "interview arrive show-up turn-up",
            "late tardy tardiness lateness behind waiting delay after !time !punctual",
        ),
        weakness(
            "has changed employer {4-6} times in five years.",
            "employer job company firm role hop hopper",
            "change switch hop hopper move jump bounce different through",
            "times hop hopper years frequent often",
        ),
        weakness(
            "wants a salary {12-30}% above our range.",
            "salary pay compensation wage money band range",
            "above over exceed beyond more higher outside high top",
        ),
        weakness(
            "shouted at a receptionist during the site visit.",
            "receptionist reception front-desk",
            "shout yell scream snap rude temper voice berate bawl lash",
        ),
        weakness(
            "took the credit for a colleague's work.",
            "credit own",
            "colleague coworker co-worker teammate else another other peer",
            "took take claim pass stole steal present",
        ),
        weakness(
            "refuses to travel to our other sites.",
            "travel trips visit other-sites locations",
            "refuse unwilling decline refusal ruled-out !travel !willing !visit !go !trips",
        ),
        weakness(
            "overspent a project budget by {15-40}%.",
            "budget overspent overspend allocated funds",
            "over overspent overspend exceed overrun overran blew overshot beyond more above",
        ),
        weakness(
            "exaggerated a job title on their CV.",
            "title CV résumé resume",
            "exaggerate inflate overstate embellish misrepresent pad grander puff lie false senior",
        ),
        weakness(
            "is known for micromanaging staff.",
            "micromanage micromanager micro-manage hover control over-manage shoulders necks",
            "known reputation staff team tend habit employees people subordinates detail is",
        ),
        weakness(
            "became defensive when given criticism.",
            "criticism criticise criticize feedback critique challenged critical",
            "defensive bristle badly poorly prickly touchy hackles !well !take !handle !accept",
        ),
        weakness(
            "let a required professional certificate lapse.",
            "certificate certification licence license credential qualification accreditation",
            "lapse expire run-out ran-out out-of-date fail !renew !valid !current",
        ),
        weakness(
            "handed in a written exercise full of errors.",
            "written writing essay exercise",
            "errors mistakes typos sloppy riddled",
        ),
        weakness(
            "often leaves emails unanswered for {4-9} days.",
            "email e-mail messages inbox mail",
            "unanswered ignore slow days week unresponsive sit !reply !answer !respond",
        ),
        weakness(
            "ran a department that failed a compliance audit.",
            "audit compliance inspection",
            "fail flunk short !pass",
        ),
        weakness(
            "disclosed confidential details about their current employer.",
            "confidential secret sensitive private proprietary confidentiality inside",
            "disclose reveal leak share divulge breach told spill slip gave",
        ),
        weakness(
            "runs a side business that takes {10-20} hours a week.",
            "side-business on-the-side sideline side-hustle side-venture side-gig own-business own-company second-job",
            "run hours time spend operate take",
        ),
        weakness(
            "is slow to make decisions.",
            "decision decide mind indecisive indecision choices dither",
            "slow long ages forever indecisive indecision dither hesitate drag struggle delay !quick",
        ),
        weakness(
            "knew almost nothing about our products.",
            "products sell offerings make",
            "nothing little barely hardly clueless ignorant unfamiliar scarcely unprepared !know !knew !idea",
        ),
    ),
)
