# Puts tomlkit through its paces, a line of output to a case.
import copy
import datetime as dt
import pickle

import tomlkit as t

DOCUMENT = """# top
a = 1  # one
b.c = "x"
l = [1, 2,
  3, # three
]
i = {p = 1, q.r = 2}

[t]
  k = 'v'

[[s]]
n = 1
[s.u]
z = 1979-05-27T07:32:00Z
[[s]]
n = 2.5

[t.w]
y = true
"""
VALUES = r"""0
-17|+1_000|1__0|012|0xfF|0o17|0b11|0x|-0x1|1.|1e3|-0.5E-2|1_.2|01.5|-inf|nan|false|tru|1979-05-27|07:32:00.5
1979-05-27 07:32:00.123456789-07:30|1979-05-27T07:32:00+01:00|1979-13-01|07:32|""|"a\tb\u00e9\U0001F600"|"\x41\e"|"\q"
"\ud800"|'a\b'|'''a''b'''''|'a|[]|[1,]|[,]|[1 2]|[[1],["a"]]|{}|{a=1,}|{a=1,a=2}|{a=1 b=2}|{a.b=1,a.c=2}|1 2|1#c"""
TEXTS = r'''a=1;a=2
[a];[a]|[a.b];[a];c=1|a=1;[a.b]|[[a]];[a]|a.b=1;[a]|[a];b.c=1;[a.b]|"a.b" . 'c'=1|=1|a b=1|[]|[a|[[a]
a={b=1};a.c=2|[a.b];[c];[a.d];[a.b.e]|[[a.b]];[[a.b]];[a]|a=""";x\;  y"""|a="""x""""|a="x;"|a=1;;b=?|[a] x|[ a ] #c'''
EDITS = """d['a']=2
d['a']={'x':1}|d['t']=1|d['n']=[{'x':1},{'y':[1]}]|d['t']['m']={'x':{'y':1}}|d['b']['e']=1|d['a b']='"\\n'
del d['a']|del d['t']['w']|del d['t']|del d['s'][0]|del d['b']['c']|del d['i']['p']|del d['i']['q']|d['i']['z']=[1]
d['l'].append(4)|d['l'].insert(0,0)|d['l'].insert(-1,9)|d['l'].pop()|del d['l'][0]|del d['l'][1:]|d['l'][-1]=7
d['l'].clear()|d['l'].multiline(True)|d['l'].add_line(5,6,comment='c')|d['s'].append({'n':3})|d['s'].insert(0,{'n':0})
d['s'][1]['n']-=1|d['a']+=2|d['a']=5-d['a']|d['b']['c']+='y'|d['s'][0]['u']['z']+=dt.timedelta(1)|d['t']['k']=False
d.item('a').comment('c')|d['t']['w'].comment('c')|d['t']['w'].indent(2)|d.add(t.comment('c'))|d.add(t.nl())|d.add('a',1)
d.add(t.key(['x','y z']),1)|d.setdefault('a',5)|d['t'].setdefault('j',5)|d['x']=d.pop('s')|d['x']=t.table(True)
d['x']=t.inline_table();d['x'].update(a=1,b={'c':2})|d['x']=t.array('[1]');d['x']+=[2]|d['x']=[[{'a':1}],1]|d['x']=None
d['x']=t.string('a"\\nb',multiline=True)|d['x']=t.string("a'",literal=True)|d['x']=t.string('\\x01')|d['x']=dt.time(1,2)
d['x']=dt.date(2000,1,2)|d['x']=dt.datetime(2000,1,2,tzinfo=dt.UTC)|d['x']=t.value('1.5')|d['x']=t.boolean('true')
d=copy.deepcopy(d)|d=d.copy()|d=pickle.loads(pickle.dumps(d))|d=t.parse(t.dumps(d.unwrap(),sort_keys=True))
d['x']=[len(d),len(d['t']),'k' in d['t'],d==d.unwrap(),list(d['t']),d['t'].value==1]"""


def show(text: str, edit: str = "") -> None:
    try:
        names = {"d": t.parse(text), "t": t, "dt": dt, "copy": copy, "pickle": pickle}
        exec(edit, names)
        print(ascii(eval("d.as_string(), d.unwrap()", names)))
    except Exception as error:
        print(ascii(f"{type(error).__name__}: {error}"))


for case in VALUES.replace("\n", "|").split("|"):
    show(f"v = {case}")
for case in TEXTS.replace("\n", "|").split("|"):
    show(case.replace(";", "\n"))
for case in EDITS.replace("\n", "|").split("|"):
    show(DOCUMENT, case)
show(DOCUMENT.replace("\n", "\r\n"))
