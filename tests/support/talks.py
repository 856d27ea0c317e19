"""Invented recordings, a paragraph for each topic."""

BICYCLE = (
    """Hello and welcome to the workshop.
    In this video we will patch a puncture, oil the chain, adjust the brakes and set the saddle height.
    All you need is an hour and a few simple tools.
    Put the bicycle on a stand if you own one.""",
    """First, let's patch the puncture.
    Lever the tyre off the rim and pull the inner tube out.
    Pump a little air into the tube and hold it under water to see the bubbles.
    Roughen the rubber around the hole with sandpaper.
    Spread a thin layer of glue, wait until it is tacky, and press the patch on.
    Then tuck the tube back and ease the tyre over the rim.""",
    """Next, we oil the chain.
    Wipe the old grease off the links with a rag.
    Turn the pedals backwards and let one drop of oil fall on every link.
    Run through the gears so that the oil reaches the sprockets.
    Wipe the chain once more, because spare oil collects grit.""",
    """Now let's adjust the brakes.
    Squeeze each brake lever and watch where the pads meet the wheel.
    Loosen the bolt on the caliper and pull the cable tighter.
    The pads should sit two millimetres from the rim.
    Spin the wheel to be sure that the pads don't rub.""",
    """Finally, let's set the saddle height.
    Sit on the saddle and put your heel on the lowest pedal.
    Your leg should be straight without your hips rocking.
    Open the clamp, slide the seat post up or down, and close the clamp firmly.
    A saddle that is too low will make your knees ache.""",
    """That is all for today.
    You've learned to patch a puncture, oil the chain, adjust the brakes and set the saddle height.
    Thanks for watching, and ride safely.""",
)
PHYSICS = (
    """Today I want to come back to the conservation of energy.
    I have here a pendulum.
    This is a steel object that weighs 15 kilograms, and I can lift it by one metre.
    That means I have done work on it.""",
    """Why does the ball never come back higher than it started?
    Friction with the air steals a little energy on every swing.
    So I can hold it against my chin, let go, and stand perfectly still.""",
)
MEETING = (
    """Ada Quill> Let's begin with the budget for the spring festival.
    Ada Quill> I think the budget should grow, since the tickets sold out last year.
    Ada Quill> A larger budget would pay for a second stage.""",
    """Chen Wei> Next, the caterer has confirmed the menu.
    Chen Wei> There will be soup, dumplings and three kinds of cake.
    Chen Wei> The kitchen opens at noon.""",
    """Bruno Sax> Now, about the budget for the spring festival.
    Bruno Sax> I think the budget should shrink, since our sponsor has left.
    Bruno Sax> A smaller budget means only local bands.""",
)
