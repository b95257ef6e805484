//! From text to the terms that it is indexed and searched by.

use lifeworld_core::spelling;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::english;

/// Stands for "I", "me" and "the user". No text has it, since an underscore ends a word.
pub const ME: &str = "_me";
/// A longer run of letters is no word, and its start tells it from others.
const LONGEST_WORD: usize = 64;

/// Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer, in which spaces do not mark off stems.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

/// Accents, and the points and vowel marks that Hebrew and Arabic mostly leave out.
fn is_optional_mark(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}')
}

/// In lower case, without optional marks. Those of other scripts are vowels, and stay.
fn folded(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let bare = word.nfkd().filter(|it| !is_optional_mark(*it)).nfc();
    let mut folded = String::new();
    for letter in bare.flat_map(char::to_lowercase) {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ if is_in_word(letter) => folded.push(letter),
            _ => {}
        }
    }
    folded
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || is_combining_mark(letter)
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// Every word, folded and otherwise as it is.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    split(text).map(folded)
}

fn push_terms(word: &str, terms: &mut Vec<String>) {
    let stem = |word: &str| {
        let word = english::plain_form(&word[..word.floor_char_boundary(LONGEST_WORD)]);
        Stemmer::create(Algorithm::English).stem(word).into_owned()
    };
    if !word.contains(is_unspaced) {
        return terms.extend((!word.is_empty()).then(|| stem(word)));
    }
    let letters = Vec::from_iter(word.chars());
    for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if !is_unspaced(run[0]) {
            terms.push(stem(&String::from_iter(run)));
            continue;
        }
        // Each pair of neighbours, and each ideograph, which may be a word by itself.
        terms.extend(run.windows(2).map(String::from_iter));
        let is_word = |letter: &&char| run.len() == 1 || **letter >= '\u{3400}';
        terms.extend(run.iter().filter(is_word).map(char::to_string));
    }
}

/// The stems of the telling words. A common word counts if it is written as a name is: "ask Will".
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for sentence in text.split(['.', '?', '!', ':', '\n', '"']) {
        for (place, written) in split(sentence).enumerate() {
            let word = folded(written);
            let is_name = place > 0 && word.len() > 1 && written.starts_with(char::is_uppercase);
            if is_name || !english::COMMON.has(&word) {
                push_terms(&word, &mut terms);
            }
        }
    }
    terms
}

/// For text that must be found even if all its words are common, such as "The Who".
pub fn name_terms(name: &str) -> Vec<String> {
    if spelling::is_first_person(name) {
        return vec![ME.to_owned()];
    }
    let mut terms = terms(name);
    if terms.is_empty() {
        words(name).for_each(|word| push_terms(&word, &mut terms));
    }
    terms
}

/// The one term of all claims under a predicate.
pub fn predicate_term(predicate: &str) -> String {
    words(predicate).fold("_".to_owned(), |term, word| term + "_" + &word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_and_inflections_meet() {
        for (text, question) in [
            ("Café Zürich", "cafe ZURICH"),
            ("Straße in Łódź", "strasse lodz"),
            ("rehearsals", "rehearsing rehearsal"),
            ("We bought bikes", "buy a bicycle"),
            ("ｔｅａ", "tea"),
        ] {
            assert!(terms(text).iter().all(|term| terms(question).contains(term)), "{text}");
        }
    }

    #[test]
    fn text_without_spaces_is_cut_into_pairs() {
        assert_eq!(terms("猫がiPad"), ["猫が", "猫", "ipad"]);
        assert!(terms("กินข้าว").contains(&"ข้".to_owned()));
    }

    #[test]
    fn a_common_word_counts_as_a_name() {
        assert_eq!(terms("Will you ask Will?"), ["ask", "will"]);
        assert_eq!(name_terms("Who"), ["who"]);
    }
}
