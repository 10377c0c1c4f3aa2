"""Sentences that differ in one respect only: in a detail, or in what is asked for.

They are model-written, and show `emphasis.py` where any encoder keeps each kind of difference.
"""

# Frames, and values that change no intent when they fill one.
_DETAILS = {
    "is there one in {} | I need to get to {} | how much is it from {}": """New York | Chicago
        | Los Angeles | Houston | Phoenix | Philadelphia | San Diego | Dallas | San Francisco
        | Seattle | Denver | Washington | Boston | Nashville | Detroit | Las Vegas | Baltimore
        | Atlanta | Miami | Minneapolis | Orlando | Cleveland | Pittsburgh | Toronto | London
        | Manchester | Paris | Berlin | Rome | Madrid | Tokyo | Sydney | Mumbai | Dubai | Texas
        | California | Florida | Ohio | France | Germany | Italy | Spain | China | Japan | India
        | Mexico | Canada | Brazil""",
    "this is {}, I have a problem with my order | send it to {}": """John | Mary | David | Sarah
        | Michael | Emma | James Miller | Linda Garcia | Priya Patel | Ahmed Khan | Wei Chen | Tom
        | Lisa | Robert Brown | Anna | Carlos | Kevin | Julia Smith | Mrs Jones | Peter""",
    "is it open {} | I need it {}": """today | tomorrow | yesterday | tonight | on Monday
        | on Tuesday | on Wednesday | on Thursday | on Friday | on Saturday | on Sunday | next week
        | last month | in the morning | in the afternoon | in the evening | at 5 pm | at 7:30 am
        | at noon | on March 3rd | on July 20 | in December | this weekend | in two hours""",
    "I want {} of them | it was ${}": """2 | 5 | ten | three | 20 | 45 | 100 | 250 | 1000 | 4821
        | two hundred | fifty""",
    "do you have {} | tell me about {}": """pizza | sushi | chicken | pasta | tacos | burgers
        | steak | salad | soup | rice | bread | milk | eggs | apples | bananas | cheese | coffee
        | cake | fish | curry""",
    "find something by {}": """the Beatles | Taylor Swift | Drake | Adele | Elvis Presley | Mozart
        | Beyonce | Metallica""",
    "I like {}": """jazz | rock | country music | hip hop | Star Wars | Harry Potter | Batman
        | Titanic | Game of Thrones | Frozen | the Lakers | Real Madrid""",
    "is it with {}": """Amazon | Walmart | Target | Starbucks | McDonald's | Chase | Wells Fargo
        | Delta | United | Lufthansa | Hilton | Marriott | Toyota | Ford | Samsung | Verizon
        | Netflix | Uber | Nike | Olive Garden""",
    "do you have it in {}": """English | Spanish | French | German | Italian | Chinese | Japanese
        | Russian | Arabic | Thai""",
    "I have 50 {}": "dollars | euros | pounds | yen | pesos | rupees | USD | EUR | GBP | francs",
    "it is for my {}": """mom | dad | sister | brother | wife | husband | son | daughter | friend
        | boss | landlord | doctor""",
    "what about {}": """shoes | a jacket | a laptop | a sofa | batteries | soap | paper towels
        | a bike | flowers | books | a dog | a cat | toys | a lamp | laundry | the dishes""",
    "I want the {} one": "red | blue | green | black | white | yellow | small | large | medium",
}

# One request a line, in three wordings, that can be made about any topic.
_REQUESTS = """
    cancel my {} | I don't want the {} any more | how do I call off the {}
    change my {} | I need to update the {} | how can I edit my {}
    add a {} | I want to set up a new {} | please create a {} for me
    remove the {} | delete my {} | take the {} off
    what is my {} | show me my {} | tell me the {}
    where is my {} | where can I find the {} | locate the {}
    when is my {} | what time is the {} | what date is the {} due
    how long does the {} take | how soon will I get the {} | what is the wait for a {}
    how much does the {} cost | what is the price of a {} | is there a fee for the {}
    I was charged extra for the {} | why is there a fee on my {} | I paid too much for the {}
    my {} has not arrived | I am still waiting for my {} | I never received the {}
    my {} is pending | the {} is still in progress | why hasn't the {} gone through yet
    my {} failed | the {} is not working | there is an error with my {}
    my {} was declined | why was the {} rejected | they refused my {}
    I lost my {} | my {} was stolen | my {} is missing
    my {} is broken | the {} is damaged | my {} is cracked
    I don't recognise this {} | I did not make that {} | there is a {} that isn't mine
    the {} is wrong | I got an incorrect {} | there is a mistake in my {}
    I want a refund for the {} | can I return the {} | give me my money back for the {}
    is there a limit on the {} | what is the maximum {} | how many {}s can I have
    increase my {} | I want a higher {} | how can I improve my {}
    lower my {} | reduce the {} | I want a smaller {}
    confirm my {} | can you verify the {} | check that I have a {}
    what is the status of my {} | track my {} | any news on the {}
    do you offer a {} | is a {} available | do you accept this {}
    why do I need a {} | what is the reason for the {} | what is the {} for
    how does the {} work | explain the {} | what does {} mean
    pay for my {} | I want to pay the {} | make a payment on the {}
    buy a {} | I want to order a {} | I'd like to get a {}
    turn on the {} | activate my {} | start the {}
    turn off the {} | stop the {} | pause my {}
    recommend a {} | suggest a good {} | which {} is best
    send the {} to someone | share my {} | forward the {}
    I forgot my {} | reset my {} | I can't remember the {}
    my {} is about to expire | renew my {} | when does the {} run out
    when was my last {} | show my past {}s | what {} did I have before
    am I eligible for a {} | what do I need for a {} | who can have a {}
    replace my {} | I need another {} | can I get a spare {}
"""
_TOPICS = ("order", "policy", "appointment", "device")


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split("|")]


# Each group is one intent, whatever the detail.
SAME_INTENT = tuple(
    tuple(frame.format(value) for value in _parts(values))
    for frames, values in _DETAILS.items()
    for frame in _parts(frames)
)
# Each group is one request, and all groups have the same topics.
SAME_REQUEST = tuple(
    tuple(wording.format(topic) for wording in _parts(line) for topic in _TOPICS)
    for line in _REQUESTS.strip().splitlines()
)
