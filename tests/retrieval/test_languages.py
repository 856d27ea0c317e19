import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shelf import MULTILINGUAL, Shelf, bare, quoted, spoken
from tests.support.talks import BICYCLE, PHYSICS
from vidcite.domain.evidence import Evidence, Keyframe, Passage
from vidcite.index.tracks import searchable_text
from vidcite.retrieval.relevance import ANSWERABLE
from vidcite.text.terms import terms

# What is said, of which the second line answers; a keyword; a question; and a question that is not answered.
TALKS = {
    "zh": (
        "今天我们学习能量守恒。\n这个钟摆的重量是十五公斤。\n下周我们讨论电磁波。",
        "钟摆",
        "钟摆的重量是多少？",
        "谁赢得了世界杯？",
    ),
    "ja": (
        "今日は物理を勉強します。\nこの振り子の重さは十五キロです。\n来週は電磁波の話をします。",
        "振り子",
        "振り子の重さは何キロですか？",
        "ワールドカップで優勝したのは誰ですか？",
    ),
    "ko": (
        "오늘은 물리를 공부합니다.\n이 진자의 무게는 십오 킬로그램입니다.\n다음 주에는 전자기파를 다룹니다.",
        "무게",
        "진자의 무게는 얼마인가요?",
        "월드컵에서 누가 우승했나요?",
    ),
    "ar": (
        "ندرس اليوم حفظ الطاقة.\nوَزْنُ البندول خمسة عشر كيلوغراما.\nنتحدث غدا عن الموجات.",
        "بندول",
        "ما هو وزن البندول؟",
        "من فاز بكأس العالم؟",
    ),
    "ru": (
        "Сегодня мы изучаем энергию.\nЭтот Маятник весит пятнадцать килограммов.\nЗавтра поговорим о волнах.",
        "маятники",
        "Сколько весит маятник?",
        "Кто выиграл чемпионат мира?",
    ),
    "de": (
        "Heute geht es um die Energie.\nDas Pendel wiegt fünfzehn Kilogramm.\nMorgen sprechen wir über Wellen.",
        "FUNFZEHN",
        "Wie schwer ist das Pendel?",
        "Wer gewann die Weltmeisterschaft?",
    ),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    for language, (said, *_) in TALKS.items():
        shelf.add(language, spoken(said))
    return shelf


@pytest.mark.parametrize("language", TALKS)
def test_the_english_model_finds_other_languages_by_keyword_and_still_declines(library, language):
    said, keyword, question, unanswered = TALKS[language]
    for query in (keyword, question):
        moment = library.best(query)
        assert said.splitlines()[1] in quoted(moment)
        assert moment.relevance >= ANSWERABLE
    assert library.best(unanswered).relevance < ANSWERABLE


def test_common_characters_scattered_over_a_moment_are_no_answer(home):
    shelf = Shelf(home)
    shelf.add("course", spoken("这是一个入门课程。\n我们可以用模型做很多事。\n请准备好电脑。\n这个方法很容易学习。"))
    assert shelf.best("我们可以用烤箱做一个好蛋糕吗？").relevance < ANSWERABLE


def test_a_multilingual_model_answers_across_languages_after_a_reindex(home):
    first = Shelf(home)
    for language in ("de", "ja"):
        first.add(language, spoken(TALKS[language][0]))
    first.add("bicycle", spoken(BICYCLE[3]))
    shelf = Shelf(home, MULTILINGUAL)
    shelf.core.indexer.rebuild("default", lambda *_: None)

    found = {moment.source.title: moment for moment in reversed(shelf.search("How much does the pendulum weigh?"))}
    assert "fünfzehn" in quoted(found["de"])
    assert "十五" in quoted(found["ja"])
    assert max(moment.relevance for moment in found.values()) >= ANSWERABLE
    assert shelf.best("Как отрегулировать тормоза?").source.title == "bicycle"
    assert shelf.best("Qui a gagné la Coupe du monde ?").relevance < ANSWERABLE
    assert shelf.core.indexer.language_notice("default", Evidence(tuple(spoken(TALKS["de"][0])))) is None


@pytest.mark.parametrize("language", TALKS)
def test_a_source_that_does_not_suit_the_model_gets_a_notice_with_the_remedy(library, language):
    notice = library.core.indexer.language_notice("default", Evidence(tuple(spoken(TALKS[language][0]))))
    assert "VIDCITE_EMBEDDING_MODEL" in notice


@pytest.mark.parametrize("text", ["Die Energie\nWie wird sie gespeichert?", "LE CYCLE DE L'EAU ET LES MARÉES"])
def test_slides_in_another_language_get_the_notice(library, text):
    assert library.core.indexer.language_notice("default", Evidence(keyframes=(Keyframe(0, 5, text),)))


@pytest.mark.parametrize(
    "evidence",
    [
        Evidence(),
        Evidence(tuple(spoken("Hello."))),
        Evidence(keyframes=(Keyframe(0, 5, "Thanks\nJörg von Arx, Zürich\nLéa de Vries, Genève\nMüller et al."),)),
        Evidence(tuple(bare(spoken(*PHYSICS)))),
        Evidence(tuple(spoken(*PHYSICS)), language="fr"),
        Evidence(
            tuple(spoken("Bees visit flowers.\nFlowers give nectar.\nNectar becomes honey.\nHoney feeds young bees."))
        ),
    ],
)
def test_english_gets_no_notice(library, evidence):
    assert library.core.indexer.language_notice("default", evidence) is None


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("cafe", "CAFÉ"),
        ("cafe\u0301", "café"),
        ("strasse", "Straße"),
        ("ete", "l’été"),
        ("lodz", "Łódź"),
        ("istanbul", "İstanbul"),
        ("елка", "Ёлки"),
        ("οδος", "ΟΔΌΣ"),
        ("مدرسة", "المَدْرَسَة"),
        ("カメラ", "ｶﾒﾗ"),
        ("图书馆的开门时间", "圖書館的開門時間"),
        ("canal 12", "canal¹²"),
        ("10 6 m2", "10⁶ m²"),
        ("1000", "1,000"),
        ("weighing", "weighs"),
    ],
)
def test_forms_of_one_word_give_the_same_terms(typed, said):
    assert terms(typed) == terms(said) != []


@given(st.text())
def test_any_text_gives_terms_without_spaces(text):
    assert all(term.split() == [term] for term in terms(text))


def test_a_word_split_at_the_end_of_a_line_is_searched_whole():
    assert terms(searchable_text(Passage("photo-\nsynthesis", 1, "1", 0, 16))) == terms("photosynthesis")


def test_a_question_in_simplified_chinese_is_answered_from_traditional(home):
    shelf = Shelf(home)
    shelf.add("class", spoken("博物館的閉館時間是五點。", "這個禮拜沒有考試。", pause=40))
    assert "五點" in shelf.ask("博物馆的闭馆时间是几点？").answer
