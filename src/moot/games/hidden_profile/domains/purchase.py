from moot.games.hidden_profile.topics import Domain, strength, weakness

DOMAIN = Domain(
    noun="Building",
    question="which building your firm should buy as its office",
    topics=(
        strength(
            "is a {2-6}-minute walk from the railway station.",
            "station train rail railway",
            "minute close near short steps stroll",
        ),
        strength(
            "is priced {8-20}% below our budget.",
            "price budget cost spend",
            "below under less cheaper beneath lower",
        ),
        strength(
            "comes with {40-120} parking spaces.",
            "parking park cars vehicles",
            "# ample plenty lots",
        ),
        strength(
            "has solar panels that supply {30-60}% of its electricity.",
            "solar photovoltaic PV sun",
            "# supply provide cover generate half third has",
        ),
        strength(
            "gets plenty of daylight on every floor.",
            "daylight light sunlight sun lit bright",
            "plenty lots abundant every all flood ample good full loads throughout",
        ),
        strength(
            "already has fast fibre broadband.",
            "fibre fiber broadband internet",
            "fast high-speed already install quick place has",
        ),
        strength(
            "has planning permission for an extension.",
            "extension extend expand expansion enlarge addition",
            "permission approve consent permit granted allowed cleared",
        ),
        strength(
            "has a tenant who pays ${40-95},000 a year for the ground floor.",
            "tenant rent let leased occupant rental",
            "pay # income bring generate",
        ),
        strength(
            "has a newly fitted canteen.",
            "canteen cafeteria dining restaurant lunchroom",
            "new newly fresh refurbish recent just renovate refit",
        ),
        strength(
            "is fully accessible to wheelchair users.",
            "wheelchair step-free disabled",
            "fully full throughout every everywhere all whole complete entire accessible anywhere",
        ),
        strength(
            "is vacant and ready to move into.",
            "vacant empty unoccupied move-in move-into move-straight move-right occupy",
            "ready immediate now straight right away today already",
        ),
        strength(
            "has a guarded entrance that is staffed around the clock.",
            "guard security entrance door reception",
            "clock 24 24-7 night all-times all-hours always constant",
        ),
        strength(
            "has {8-16} well-equipped meeting rooms.",
            "meeting conference boardrooms",
            "rooms spaces boardrooms",
            "# equipped plenty many kitted",
        ),
        strength(
            "has a large private garden.",
            "garden grounds green-space outdoor",
            "large big private spacious own sizeable sizable huge",
        ),
        strength(
            "qualifies for a {3-8}-year property tax break.",
            "tax",
            "break relief exempt exemption abatement reduce holiday discount reduction incentive",
        ),
        strength(
            "includes all its furniture at no extra cost.",
            "furniture furnish desks furnishings",
            "include free thrown come !extra !cost !charge",
        ),
        strength(
            "is next door to a children's nursery.",
            "nursery daycare day-care childcare crèche creche kindergarten preschool",
            "next adjacent beside neighbour neighbor nearby door alongside adjoin",
        ),
        strength(
            "offers bicycle storage and showers.",
            "bicycle bike cyclist cycle",
            "storage store shower racks",
        ),
        weakness(
            "has a roof that leaks in heavy rain.",
            "roof rain rainwater",
            "leak leaky drip seep water-in lets-in get-in come-through get-through come-in",
        ),
        weakness(
            "has flooded {2-4} times in ten years.",
            "flood underwater under-water inundate",
            "times twice repeated history decade occasions prone",
        ),
        weakness(
            "has asbestos in its ceilings.",
            "asbestos",
            "ceiling contain found present has problem",
        ),
        weakness(
            "suffers from loud aircraft noise.",
            "aircraft plane flight jet airport aeroplane airplane",
            "loud noisy roar racket din suffer plague deafening has",
        ),
        weakness(
            "has lifts that broke down {6-15} times last year.",
            "lift elevator",
            "broke broken breakdown break-down fail unreliable out-of malfunction outage stop",
        ),
        weakness(
            "needs a new boiler within {6-18} months.",
            "boiler heating furnace",
            "new replace replacement failing dying last-legs",
        ),
        weakness(
            "is the subject of a boundary dispute with a neighbour.",
            "boundary property-line border neighbour neighbor",
            "dispute quarrel disagree disagreement contest row conflict fight argument odds",
        ),
        weakness(
            "has outdated electrical wiring.",
            "wiring electrics electrical rewire",
            "outdated old dated obsolete antiquated out-of-date aging ageing ancient rewire behind",
        ),
        weakness(
            "carries a service charge {25-60}% above the local average.",
            "service-charge service-fee maintenance-fee service-costs",
            "above higher more over exceed high steep",
        ),
        weakness(
            "has cracks in its foundations.",
            "foundation structural footings",
            "crack fissure fracture split",
        ),
        weakness(
            "has mould in the basement.",
            "mould mold mouldy moldy mildew fungus",
            "basement cellar grow has problem found",
        ),
        weakness(
            "overheats in summer.",
            "summer warm months weather overheat",
            "overheat hot swelter stifling boil bake oven sauna too-warm",
        ),
        weakness(
            "has a recurring problem with {rats/mice}.",
            "rats mice mouse rodent vermin pest",
            "recur problem infest infestation keep persistent repeated ongoing return back plague again",
        ),
        weakness(
            "failed its latest fire inspection.",
            "fire",
            "fail flunk short !pass",
        ),
        weakness(
            "has no loading bay for deliveries.",
            "loading dock bay unload deliveries",
            "lack nowhere missing !loading !dock !bay !unload",
        ),
        weakness(
            "gets bad smells from a nearby {sewage works/landfill}.",
            "smell odour odor stink stench reek whiff",
            "sewage landfill bad foul unpleasant dump nasty tip",
        ),
        weakness(
            "faces {12-30} months of roadworks outside.",
            "roadworks road street",
            "months year",
            "roadworks works construction dug dig repair torn",
        ),
        weakness(
            "has too few toilets for our staff.",
            "toilet restroom bathroom lavatory loo washroom WC",
            "few short shortage insufficient lack inadequate fewer !enough !sufficient",
        ),
    ),
)
