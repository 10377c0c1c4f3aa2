"""Sentences that show the small-talk classifier what is small talk and what is not.

They are model-written and model-labelled. Each group is one string, with | between sentences.
"""

_SMALL_TALK = {
    "greetings": """hi | hello | hey there | good morning | good evening to you | hii | hai | heyy
        | hello, is anybody there | hi Morgan | hello Priya, good afternoon | how are you today
        | I'm fine, and you | nice to meet you | hello sir | can you help me please
        | are you still there | I need some help | I have one more question""",
    "thanks": """thanks | thank you very much | okay thank you | thx | thank u Jordan
        | thanks for all your help | great, I appreciate it | that was very helpful
        | thanks for the information | you have been so kind | wow, excellent service
        | you're welcome | I am very happy with your support | thanks for the quick response
        | glad to chat with you | perfect, thanks, that's what I needed""",
    "goodbyes": """bye | ok goodbye | see you later | have a nice day | you too | take care
        | bye Taylor | thanks, bye for now | same to you | it was nice talking to you""",
    "confirmations": """yes | yeah | yep | ok | okay sure | alright | yes please | that's right
        | correct | sounds good to me | fine | great | cool | yes, go ahead | of course | got it
        | that works for me | yes, I confirm | hmm | oh I see | ok sir | that would be perfect
        | one moment | no problem | yes I do
        | yes, I have already done that | done | confirmed, proceed | ok, I will try that
        | take your time""",
    "refusals": """no | nope | no thanks | nothing else | that's all for today | not right now
        | no, that will be all, thank you | I don't need anything more | no need | not really
        | no, that's wrong | never mind | sorry | I'm not sure | it doesn't matter | maybe later
        | I don't care | I can't remember | no, not yet | no, I don't need it now | I'm all set
        | I have no preference | that's it | no, I'm good""",
    "names": """John | Maria | Kumar | Anita | Chen | ahmed | deepak | kavya | Olivia Bennett
        | james o'connor | Suresh Babu | Luis Ortega | tyler | emma | Mr Novak | jenny lee | vinoth
        | my name is Daniel Brooks | my name is meena | this is Sam | I am Peter | name: arun
        | the last name is Walsh | it's under Grace Miller""",
    "numbers": """7 | 42 | 5831 | 902 771 | 60418827 | 4000 1234 5678 9010 | five | two of us
        | three people | there will be four in my group | just one person
        | it is for 6 people | $250 | 80 dollars | it is 7734
        | my account number is 55102938 | my phone number is 555 0142
        | the last four digits are 9921 | ssn 6604 | card no 8810 2245 | my policy number is PX20417
        | the confirmation number is KD83LQ | ab4471 | 12b | order id 30958 | my pin is 3094
        | name Nina, number 4417 | one four nine two | the amount was 45 on 3 May
        | my debit card number is 5105 1051 0510""",
    "addresses": """14 Maple Street | 208 north hill road, springfield, il 62704 | Chicago | Mumbai
        | I'm leaving from Denver | please look in Toronto | it's in Oxford
        | in San Diego | London, UK | my address is 9 Lake Avenue | flat 3, second cross street
        | zip code 30301 | the new address is 77 park lane, new york | kim42@example.com
        | my email is joe@gmail.com | ravi gmail com""",
    "dates and times": """tomorrow | next Friday | March 3rd | on the 12th of this month
        | 04/11/1987 | at 6:30 pm | ten in the morning | yesterday evening
        | my date of birth is 2 June 1975 | from Monday to Thursday | for 3 days | make it 7 pm
        | how about 11:15? | I would like it at half past 4 in the afternoon
        | I'll be leaving on the 9th | I am coming back next Sunday""",
    "choices": """medium | large please | small size | regular | the first one | the blue one
        | either is fine | 20 gb | the 2 gb plan | 100 mbps | 12 inch | cash | economy | monthly""",
}

_REQUESTS = """refund | agent | operator | cancel | billing | balance | password | upgrade
    | delivery | complaint | help | claim | baggage | internet | pizza | invoice | payment | roaming
    | login | representative | appointment | insurance | transfer | software | statement | prices
    | repeat | customer service | technical support | lost card | new connection | seat change
    | opening hours | boarding pass | data plan | order status | not working | wrong item | weather
    | music | stop | hi, I need to pay my bill | hello, my internet is down
    | good morning, I'd like to book a flight | hi, can I order some food
    | hey, I want a copy of my policy | yes, I want to close my account | ok, and what is my balance
    | thanks, can you also send me the receipt | no, I want a refund | yes please book the tickets
    | no, find me another restaurant | sorry, I forgot my password | I want to change my address
    | update my phone number | change the name on my account | how do I change my email
    | what is my account number | I need the routing number | I forgot my pin
    | my card number was stolen | what is their address and phone number
    | I don't have my confirmation number | I never got the confirmation email | verify my identity
    | please confirm my reservation | what is your name | what time is it | what is today's date
    | when is my payment due | set an alarm for 7 am | remind me tomorrow
    | book a table for two at 8 | send $50 to Anna | call John | play something by Adele
    | flights from Boston to Denver | I need a hotel in Paris | directions to Main Street
    | what is 12 times 8 | how much does it cost | I was charged twice | where is my order
    | this is terrible service | let me talk to a person | my payment was declined | I can't log in
    | how long will it take | two large coffees | how do you say hello in French
    | how do you spell that word | what can you do | tell me a joke | I have a problem with the app
    | what's on my calendar on Friday | cancel that | is it open today | find me a film to watch
    | I'm looking for a dentist | are there any concerts nearby | which cinema is showing it
    | who is the author | how old is the company | show me other options
    | what is their contact number | what time does it start | I want to travel to Dallas on Monday
    | a plumber | car | shoes | laptop | mortgage | tickets | sandwich | doctor | taxi | news | film
    | human | a real person | opening times
    | store hours | support | manager | status | check in | phone number | address change
    | okay, reserve it | yes, buy them | sure, send it | no, cancel it
    | quiero cancelar mi pedido | ich brauche Hilfe | ma carte est bloquée
    | mera paisa wapas karo"""

_LABELLED = [
    (sentence.strip(), kind)
    for kind, sentences in (*_SMALL_TALK.items(), (None, _REQUESTS))
    for sentence in sentences.split("|")
]

KINDS = tuple(_SMALL_TALK)
BARE_ANSWERS = frozenset({"names", "choices", "numbers", "addresses", "dates and times"})
PROTOTYPES = tuple(sentence for sentence, _ in _LABELLED)
PROTOTYPE_KINDS = tuple(kind for _, kind in _LABELLED)  # None for a request
