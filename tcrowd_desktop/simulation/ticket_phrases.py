"""The phrases that the demo's support tickets are made of. A shop for household goods receives them."""

# By intent: its definition, the intent that it is most often taken for, and ways to ask.
INTENTS = {
    "refund": ("Wants money back for a purchase.", "return", (
        "I would like my money back for the {product}. I paid {amount} on {date}.",
        "You promised to refund {amount} for order {order}, and nothing has reached my account.",
        "The {product} went back to you on {date}. When do I get my {amount}?",
        "Please reimburse me for the {product}, {amount} in all. I do not want a voucher.",
        "I was told that order {order} would be credited to my card. I am still waiting for the money.",
        "Can you pay back the {amount} I spent on the {product}? It is nothing like the photos.",
    )),
    "billing": ("Disputes or asks about a charge or an invoice.", "refund", (
        "My card was charged twice for order {order}. The extra charge is {amount}.",
        "There is a payment of {amount} to you on {date} that I do not recognise.",
        "The invoice for the {product} says {amount}, which is more than the price at checkout.",
        "Why does my statement show a fee of {amount} on top of order {order}?",
        "My accountant needs an invoice with the tax shown for order {order}.",
        "My discount code was accepted, yet you billed the full {amount} for the {product}.",
    )),
    "late delivery": ("An order has not arrived.", "cancel order", (
        "Order {order} was due on {date} and has not arrived.",
        "Where is my {product}? The tracking page has not moved since {date}.",
        "The courier says my parcel was delivered, but there is no sign of the {product}.",
        "I stayed at home all day on {date} and nobody came with order {order}.",
        "Has the {product} been shipped yet? You said three working days.",
    )),
    "damaged item": ("Something arrived broken.", "technical problem", (
        "The {product} arrived on {date} with a crack down one side.",
        "The box for order {order} was crushed, and the {product} inside is dented.",
        "I unpacked the {product} and found it scratched all over. I can send photos.",
        "My parcel was left in the rain and the {product} is ruined.",
        "A corner of the {product} had snapped off in transit. It was order {order}.",
    )),
    "wrong item": ("Received something other than what was ordered.", "return", (
        "I ordered the {product} but you sent the {other}.",
        "Order {order} came on {date} in the wrong colour.",
        "There was no {product} in my parcel, only somebody else's {other}.",
        "I chose the large {product} and got the small one.",
        "The packing slip of order {order} lists the {product}; the box held the {other}.",
    )),
    "return": ("Wants to send back or exchange a sound product.", "refund", (
        "The {product} does not suit our flat. How do I send it back?",
        "Could I have a return label for order {order}? It is unopened.",
        "I was given the {product} on {date} and already have one. May I swap it for the {other}?",
        "I have changed my mind about the {product} that came on {date}. Where do I drop it off?",
        "Is it too late to exchange the {product} from order {order}?",
    )),
    "cancel order": ("Wants to stop an order that has not been sent.", "return", (
        "Please cancel order {order}. I placed it by mistake.",
        "I no longer need the {product} that I ordered on {date}, so do not ship it.",
        "I clicked twice and now have two orders for the {product}. Please stop {order}.",
        "Can you call off my order from {date} before it leaves the warehouse?",
        "I found the {product} elsewhere and want to withdraw order {order}.",
    )),
    "change address": ("Wants an order or the account sent to another address.", "late delivery", (
        "I am moving on {date}. Please send order {order} to the address below.",
        "I typed the wrong house number when I bought the {product}. The right one is below.",
        "Can the {product} go to my new flat instead of my office?",
        "Your records still have my old street. Please update them before {date}.",
        "Please redirect order {order}, as I do not live there any more.",
    )),
    "account access": ("Cannot sign in.", "technical problem", (
        "I have not been able to log in since {date}. It says my password is wrong.",
        "The reset link never reaches my inbox, so I cannot look at order {order}.",
        "My account was locked after three attempts. Can you open it again?",
        "I lost the phone that gets my sign-in codes, and I want to order the {product}.",
        "Somebody changed the email on my profile on {date} and now I am shut out.",
    )),
    "technical problem": ("A product or the website has stopped working.", "damaged item", (
        "The {product} worked until {date} and now will not switch on.",
        "My {product} shows an error and turns itself off after a minute.",
        "The app cannot find the {product} since the last update.",
        "Your checkout page freezes whenever I put the {product} in the basket.",
        "The {product} from order {order} has started to make a loud buzzing noise.",
    )),
    "product question": ("Asks about a product before or after buying it.", "technical problem", (
        "How much power does the {product} use?",
        "Will the {product} be in stock again before {date}?",
        "Which would you recommend as a present, the {product} or the {other}?",
        "How long is the warranty on the {product}, and does it come with a manual?",
        "What are the measurements of the {product}? The listing does not say.",
    )),
    "praise": ("Says thank you and asks for nothing.", "product question", (
        "The {product} came on {date} and we love it.",
        "I only wanted to say how well order {order} was packed. Well done.",
        "Your driver carried the {product} up four floors. Please pass on my thanks.",
        "The {product} is the best thing I have bought this year.",
        "Thank you for sorting out order {order} so kindly on {date}.",
    )),
}  # fmt: skip
FLAGS = {
    "urgent": ("This is urgent.", "I need an answer today.", "Please hurry, I leave tomorrow.", "It cannot wait."),
    "angry": ("This is unacceptable.", "I am furious.", "What dreadful service!", "I will never shop here again."),
    "wrote before": ("This is my second message.", "I wrote last week too.", "Nobody answered my earlier email."),
    "wants a call": ("Please phone me.", "Could someone ring me?", "I would rather talk to a person by phone."),
}
GREETINGS = ("Hello,\n\n", "Hi there,\n", "Dear support team,\n\n", "Good morning. ", "Hi! ", "")
ASIDES = (
    "I have been a customer for years.",
    "I looked through your help pages first.",
    "Last year I bought the {other} from you.",
    "A neighbour recommended your shop.",
    "Sorry if this is the wrong department.",
    "My last order arrived on time.",
    "I am writing from my phone.",
)
CLOSINGS = ("Thanks,", "Kind regards,", "Best wishes,", "Regards,", "Yours,")
PRODUCTS = (
    "kettle", "desk lamp", "coffee grinder", "toaster", "air purifier", "blender", "robot vacuum", "rice cooker",
    "ceiling fan", "sewing machine", "electric blanket", "alarm clock", "steam iron", "kitchen radio", "bread maker",
    "espresso machine", "hair dryer", "smart doorbell", "dehumidifier", "waffle iron",
)  # fmt: skip
MONTHS = ("January", "February", "March", "April", "May", "June", "September", "October", "November")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
NAMES = ("Amara", "Björn", "Chen", "Dolores", "Emre", "Fatima", "Giulia", "Hiro", "Inès", "Jamal", "Kasia", "Noor")
STREETS = ("Mill", "Orchard", "Harbour", "Old Station", "Willow", "North Quarry", "Chapel", "Beacon Hill", "Foundry")
STREET_KINDS = ("Road", "Street", "Lane", "Avenue", "Close")
TOWNS = ("Ashcombe", "Brackwater", "Eastwick", "Fernley", "Highmoor", "Little Marlow", "Port Ellery", "Thornbury")
