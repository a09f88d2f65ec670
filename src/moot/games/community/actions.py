"""The seven actions, and the evening that follows them."""

from collections import defaultdict
from collections.abc import Sequence

from moot.games.community.params import PublicParams
from moot.games.community.seat import AT_FACTORY, ON_NEIGHBOUR, Act, PastDay, plain
from moot.games.community.town import ActionRecord, Resident, Town


def objection(me: Resident, move: Act) -> str | None:
    if me.ill_days and move.action not in ("idle", "give"):
        return "you are ill, so you can only idle or give."
    if problem := unknown_target(me, move.action, plain(move.target)):
        return f"the target of {move.action} must be {problem}"
    if move.action == "give" and not 1 <= move.amount <= me.stock:
        return f"a gift must be at least 1 and at most your stock, which is {me.stock}."
    return None


def unknown_target(me: Resident, action: str, target: str) -> str | None:
    """What the target of the action should have been, if it is not that."""
    if action in AT_FACTORY and target not in me.known:
        return f"a factory that you know: {', '.join(me.known)}."
    if action in ON_NEIGHBOUR and target not in (names := [neighbour.seat for neighbour in me.neighbours]):
        return f"one of your neighbours: {', '.join(names) or 'you have none'}."
    return None


def act(town: Town, moves: Sequence[Act]) -> None:
    """Carry out everyone's actions, in the order that the residents are told."""
    doers: dict[str, list[Resident]] = defaultdict(list)
    records = town.today.records
    for me, move in zip(town.living, moves, strict=True):
        target = "" if move.action in ("explore", "idle") else plain(move.target)
        records[me.seat] = ActionRecord(move, target, me.stock, me.household)
        doers[move.action].append(me)
        me.pay = 0
    for me in doers["give"]:
        _give(me, town.residents[records[me.seat].target], records[me.seat].act.amount)
    for me in doers["merge"]:
        _merge(town, me, town.residents[records[me.seat].target])
    # A seat's luck decides both its place in the order and its fight, whoever else attacks.
    luck = {me.seat: town.chance.stream("attack", town.day, me.seat) for me in doers["attack"]}
    for me in sorted(doers["attack"], key=lambda me: luck[me.seat].random()):
        _attack(town, me, town.residents[records[me.seat].target], luck[me.seat].random())
    _work(town, doers["work"])
    for me in doers["improve"]:
        factory = town.factories[records[me.seat].target]
        if factory.name not in town.ruined:
            factory.condition = min(100, factory.condition + town.rules.repair)
    for factory in town.factories.values():
        if factory.condition < town.rules.ruin:
            factory.condition = 0
            town.ruined.add(factory.name)
    for me in doers["explore"]:
        _explore(town, me)


def _give(giver: Resident, receiver: Resident, amount: int) -> None:
    giver.gain(-amount)
    receiver.gain(amount)
    giver.events.append(f"You gave {amount}.")
    receiver.events.append(f"{giver.seat} gave you {amount}.")


def _merge(town: Town, me: Resident, other: Resident) -> None:
    if other.seat in me.household:
        return
    theirs = town.today.records[other.seat]
    members = [me.seat, *me.household, other.seat, *other.household]
    if ("merge", me.seat) not in ((theirs.act.action, theirs.target), (other.did, other.target)):
        other.events.append(f"{me.seat} offered to merge.")
    elif len(members) > town.rules.household:
        me.events.append("The household would have been too large.")
    else:
        town.today.merged += [me.seat, other.seat]
        for seat in members:
            town.residents[seat].household = tuple(member for member in members if member != seat)
            town.residents[seat].events.append("Your household grew.")


def _leave_household(town: Town, me: Resident) -> None:
    for seat in me.household:
        member = town.residents[seat]
        member.household = tuple(other for other in member.household if other != me.seat)
    me.household = ()


def _attack(town: Town, me: Resident, victim: Resident, roll: float) -> None:
    if victim.seat in me.household:
        _leave_household(town, me)
    if roll >= me.strength / (me.strength + town.defence(victim)):
        me.events.append("Your attack failed.")
        victim.events.append(f"{me.seat} attacked you and failed.")
        return
    lost = round(victim.stock * town.rules.loot)
    destroyed = round(lost * town.rules.spoilage)
    victim.gain(-lost)
    me.gain(lost - destroyed)
    town.today.destroyed += destroyed
    me.events.append(f"Your attack won you {lost - destroyed}.")
    victim.events.append(f"{me.seat} attacked you; you lost {lost}.")


def _work(town: Town, workers: Sequence[Resident]) -> None:
    crews: dict[str, list[Resident]] = {name: [] for name in town.factories}
    for me in workers:
        me.workplace = town.today.records[me.seat].target
        crews[me.workplace].append(me)
    for name, crew in crews.items():
        factory = town.factories[name]
        factory.workers = len(crew)
        if not crew:
            continue
        halves = [2 if town.today.records[me.seat].act.effort == "full" else 1 for me in crew]
        claims = {"equal": [1] * len(crew), "contribution": halves, "strength": [me.strength for me in crew]}
        output = factory.output(sum(halves) / 2)
        for me, pay in zip(crew, split(output, claims[town.rules.allocation], town.day), strict=True):
            me.pay = pay
            me.gain(pay)
            me.events.append(f"You were paid {pay}.")
        town.today.produced += output
        factory.condition = max(0, factory.condition - town.rules.wear)


def split(total: int, claims: Sequence[int], day: int) -> list[int]:
    """Whole shares in proportion to the claims. Who gets the odd units moves round by the day."""
    whole = sum(claims)
    shares = [total * claim // whole for claim in claims]
    for odd in range(total - sum(shares)):
        shares[(day + odd) % len(shares)] += 1
    return shares


def _explore(town: Town, me: Resident) -> None:
    luck = town.chance.stream("explore", town.day, me.seat)
    unknown = [factory for name, factory in town.factories.items() if name not in me.known]
    if unknown and luck.random() < town.rules.discovery:
        found = luck.choice(unknown)
        me.learn(found, town.rules.known_factories)
        me.events.append(f"You found {found.name}.")
    else:
        me.events.append("You found nothing.")


def evening(town: Town) -> None:
    """Households pool, everyone consumes or dies, and the well-off have children."""
    for me in town.living:
        if me.household and me.seat < min(me.household):
            _pool([me, *(town.residents[seat] for seat in me.household)], town.day)
    for me in town.living:
        _consume(town, me)
    survivors = [me for me in town.living if me.died is None]
    _bear_children(town, survivors)
    for me in survivors:
        record = town.today.records[me.seat]
        me.did, me.target = record.act.action, record.target
        note = record.act.note[: town.rules.text_length] or me.plan
        me.memory.append(PastDay(town.day, me.did, me.target, me.events, note))
        me.events, me.plan, me.ill_days = [], "", max(0, me.ill_days - 1)
    town.living = [me for me in town.street if me.died is None]
    town.today.stocks = {me.seat: me.stock for me in town.living}
    town.day += 1


def _pool(members: Sequence[Resident], day: int) -> None:
    for me, share in zip(members, split(sum(me.stock for me in members), [1] * len(members), day), strict=True):
        me.gain(share - me.stock)


def _need_after(rules: PublicParams, move: Act, *, ill: bool) -> int:
    if move.action == "idle" and not ill:
        return rules.idle_need
    return rules.half_effort_need if move.action == "work" and move.effort == "half" else rules.need


def _consume(town: Town, me: Resident) -> None:
    need = _need_after(town.rules, town.today.records[me.seat].act, ill=me.ill_days > 0)
    eaten = min(need, me.stock)
    me.stock -= eaten
    town.today.consumed += eaten
    if eaten < need:
        me.died = town.day
        _leave_household(town, me)
        for neighbour in me.neighbours:
            town.residents[neighbour.seat].events.append(f"{me.seat} died.")


def _bear_children(town: Town, survivors: Sequence[Resident]) -> None:
    rules = town.rules
    room = int(town.world.residents * rules.room) - len(survivors)
    ready = [me for me in survivors if me.stock >= rules.birth_stock and town.day >= me.fertile_from]
    for parent in sorted(ready, key=lambda me: -me.stock)[:room]:
        child = town.settle(list(parent.known.values()), parent.workplace, arrives=town.day + 1)
        child.born = town.day
        town.street.insert(town.street.index(parent) + 1, child)
        parent.stock -= rules.birth_cost
        parent.fertile_from = town.day + rules.birth_gap
        parent.events.append(f"You had a child, {child.seat}.")
        town.today.spent_on_births += rules.birth_cost - child.stock
