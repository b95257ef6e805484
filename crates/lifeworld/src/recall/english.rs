//! The lists of English words. Text in other languages is matched word for word.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// A list of words, separated by spaces.
pub struct List(LazyLock<HashSet<&'static str>>);

macro_rules! list {
    ($words:literal) => {
        List(LazyLock::new(|| $words.split(' ').collect()))
    };
}

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

/// They say nothing of what a text is about. The shortest are what an apostrophe splits off.
pub static COMMON: List = list!(
    "a about after again all also am an and any are as at be because been before being both but by \
     can could d did didn do does doesn doing don done during each ever for from had has have having \
     he her here hers him his how i if in into is isn it its just kind ll m many me more most much my \
     no nor not now of off on once only or other our out over re s same shall she should so some sort \
     such t than that the their them then there these they this those through to too until up us ve \
     very was we were what when where which while who whom whose why will with would you your"
);

pub static FIRST_PERSON: List = list!("i me my mine myself");

/// A question with one of these is about what has ended.
pub static EARLIER: List =
    list!("before previous previously former formerly earlier used past once originally ex prior");

/// A question with one of these is about any time.
pub static PAST_TENSE: List = list!("did was were had been ever ago when history");

/// A text with one of these says when something happened.
pub static TIME: List = list!(
    "yesterday today tonight tomorrow ago last next recently since week weeks weekend month months \
     year years monday tuesday wednesday thursday friday saturday sunday"
);

/// Each word, and then its forms that no stemmer would find.
const FORMS: &str = "become became; begin began begun; break broke broken; bring brought; build built; \
    buy bought; catch caught; choose chose chosen; come came; draw drew drawn; drink drank drunk; \
    drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; \
    fly flew flown; forget forgot forgotten; get got gotten; give gave given; go went gone goes; \
    grow grew grown; hear heard; hide hid hidden; hold held; keep kept; know knew known; lead led; \
    learn learnt; leave left; lend lent; lose lost; make made; meet met; pay paid; ride rode ridden; \
    run ran; say said; see saw seen; sell sold; send sent; shoot shot; sing sang sung; sit sat; \
    sleep slept; speak spoke spoken; spend spent; stand stood; steal stole stolen; swim swam swum; \
    take took taken; teach taught; tell told; think thought; throw threw thrown; wake woke woken; \
    wear wore worn; win won; write wrote written; child children kid kids; person people; man men; \
    woman women; foot feet; tooth teeth; wife wives; mother mom mum; father dad; \
    grandmother grandma granny; grandfather grandpa; favorite favourite; color colour colours; \
    neighbor neighbour neighbours; theater theatre; center centre; bicycle bike bikes; \
    photo photos pic pics picture pictures";

pub fn plain_form(word: &str) -> &str {
    static PLAIN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let groups = FORMS.split("; ").filter_map(|group| group.split_once(' '));
        groups.flat_map(|(plain, forms)| forms.split(' ').map(move |form| (form, plain))).collect()
    });
    PLAIN.get(word).copied().unwrap_or(word)
}
