"""Words that say nothing of a subject, in their folded form. None from another language is also an English word."""

_ENGLISH = """
a about actually again ah all also am an and any anything are aren as at be because been being both but by can cannot
could couldn did didn do does doesn doing don each either else even ever for from get gets getting goes going gonna
got had hadn has hasn have haven having he her here hers him his hmm how huh i if in into is isn it its itself just
kay let lets may me mhm might mm much must my myself no nor not now of oh ok okay on only onto or our ours please
quite really shall she should shouldn so some something such than that the their theirs them then there these they
thing things this those though to too uh um upon us very wanna was wasn we well were weren what when where whether
which while who whom whose why will with would wouldn yeah yep yes you your yours yourself
"""
_OTHERS = """
au aux avec ce ces cette combien dans de des du elle est et il ils je la le les ne nous ou pas pourquoi que quel quelle
quelles quels qui quoi sont sur un une vous
auf das dem der ein eine einem einen einer es fur ich im ist nicht sie sind und von wann warum welche welcher welches
wer wie wir wird wo zu
como cual cuando cuanto del donde el en las los para por porque quien se una
che della di nao uma
а в во вы где да для же за и из или к как какая какие какои кто ли мы на не но о об он она они от по почему с со
сколько так такое то у что это я
ان او اين التي الذي الي علي عن في كان كم كيف لا لماذا ما ماذا متي مع من هذا هذه هل هو هي
的 了 是 在 和 吗 呢 什 么 什么 怎 怎么 如何 为什 是什 这 那 我 你 他 们 我们 请 哪 多少
です ます すか とは は何 何で 何
은 는 이 가 을 를 의 에 니 다 까 요 니다 습니 니까 무엇 인가 가요 나요
"""

FOREIGN_STOP_WORDS = frozenset(_OTHERS.split())
STOP_WORDS = FOREIGN_STOP_WORDS.union(_ENGLISH.split())

# Questions are put in these words, and answers are often given without them.
PLAIN_WORDS = """
able after another before best between call certain change come difference different done down easy exactly find
first give good happen help important kind know less like long look main make many mean more need new off one order
other out over part people point possible purpose put reason see show specific start step take tell time try two type
up use want way without work
"""
