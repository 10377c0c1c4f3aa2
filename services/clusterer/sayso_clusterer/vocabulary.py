"""Words that say little about a topic, for naming clusters and recognising small talk."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FILLERS = _words("please pls plz kindly just really actually um uh er erm hmm")
ARTICLES = _words("a an the my our some")
NEGATIONS = _words(
    """not no never cannot can't cant don't dont doesn't doesnt didn't didnt isn't isnt wasn't
    wasnt aren't weren't hasn't hasnt haven't havent won't wont wouldn't couldn't"""
)
QUESTION_WORDS = _words("what what's whats which who who's when where where's why how how's")
SUBJECTS = _words("i i'm im i'd i've i'll we we're we've it's that's there's")
AUXILIARIES = _words("is are was were do does did has have will would can could should")
# What follows one of these can be left off a name.
PHRASE_OPENERS = SUBJECTS | _words(
    """for from in on at by with about near after before while during since until and or but if
    because when can could thanks thank yet now today right again anymore"""
)
# The function words that a name may end with, if its sentence did: "log in", "how old are you".
LAST_WORDS = _words("in on from for you")

FUNCTION_WORDS = {
    "en": FILLERS
    | ARTICLES
    | QUESTION_WORDS
    | _words(
        """i i'm im i'd i've i'll me mine myself we we're we'd us you u you're your yours he she it
        it's its they them their this that that's these those there there's here am is are was were
        be been being do does did have has had having will would can could shall should may might
        must to of for from in on at by with about as into than and or but if so then because also
        too very any want wanted wanna need needed needs know tell let let's give able trying
        wondering going get getting got only now yet near after before while during regarding
        think see looking something anything one else yes yeah ok okay hi hello hey thanks
        thank great like"""
    ),
    "de": _words(
        """der die das den dem des ein eine einen einem einer ich du sie es wir ihr mich mir mein
        meine meinen meinem meiner ist sind bin wird werden habe hat kann können möchte will bitte
        und oder in im an am auf für mit von vom zu zum zur um bei nach wie was dass"""
    ),
    "es": _words(
        """el la los las un una yo me mi mis tu su se le lo es está son he ha quiero quisiera puedo
        necesito favor y o de del a al en con por para que qué cómo como"""
    ),
    "fr": _words(
        """le la les un une des je j'ai tu il vous nous me mon ma mes votre ce c'est est suis sont
        a veux voudrais peux et ou de du à au aux en dans sur avec par pour que qui comment"""
    ),
    "it": _words(
        """il lo la i gli le un una io mi mio mia miei è sono ho ha voglio vorrei posso favore e o
        di del della a al alla da in nel con su per che come"""
    ),
    "nl": _words(
        """de het een ik je u we mij me mijn is ben zijn heb heeft wil kan graag en of van in op
        aan met voor naar om te dat wat hoe"""
    ),
    "pt": _words(
        """o a os as um uma eu me meu minha meus é está são tenho quero gostaria posso preciso
        favor e ou de do da em no na com por para que como"""
    ),
    "ja": frozenset("はがをにのへとでもかねよすまだ"),
    "zh": frozenset("的了吗呢吧啊我你是在请把给"),
}

# In English, nor does what frames a request or only says when.
NAMELESS = FUNCTION_WORDS["en"] | _words(
    """someone somebody anyone explain help assist possible way wants since until still already
    again anymore today right currently normally usually sorry sir you've we've they've"""
)

# Words that show that the speaker wants something, which a bare answer does not.
ASKING = QUESTION_WORDS | _words(
    """find search looking show tell give send get change update need want wanna know can
    could may any like lost forgot wrong error cancel refund return track status block close pay
    transfer book check"""
)

DAYS = _words(
    """january february march april june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday yesterday"""
)
# Parts of a number, date or time, and the words with which one is offered: "how about six pm".
VALUES = DAYS | _words(
    """zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
    fifty hundred thousand first second third noon midnight o'clock"""
)
VALUE_FRAMES = (FUNCTION_WORDS["en"] - QUESTION_WORDS - {"know", "tell", "give"}) | _words(
    """no make try prefer say go around half quarter past pm morning afternoon evening night day
    days today tomorrow next week month time date th st nd rd person people adults guests total
    good fine work works instead sorry until till number numbers num last digits account card credit
    phone mobile ssn policy id zip amount dollars"""
)

# What courtesies and bare answers are made of. None of these is a personal detail.
SOCIAL = (FUNCTION_WORDS["en"] | NEGATIONS) | _words(
    """hi hii hai hello hey heyy good morning afternoon evening night day today sir madam mam dear
    thanks thank thanking thankyou thx welcome appreciate appreciated help helping helpful helped
    assistance information info support service kind lot much bye goodbye later soon take care nice
    great wonderful awesome excellent perfect perfectly cool wow fine well alright all right correct
    exactly ok okay k oh yes yeah yep yup ya sure course sounds sound seems looks works work suits
    confirm confirmed go ahead done problem nope nothing more enough sorry oops maybe moment time
    again everything same name number numbers last digits account card credit phone mobile ssn pin
    policy order id code zip address new email date birth tomorrow yesterday next week month pm
    people person amount question already happy glad pleased satisfied
    pleasure valuable timely quick prompt immediate response reply answer effort patience
    cooperation team talk talking chat chatting conversation feel hope ur"""
)
