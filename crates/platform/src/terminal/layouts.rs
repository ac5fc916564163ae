//! Where the letters of other alphabets lie. A terminal tells what a key types, and a game binds keys by position.

/// The keys of a US keyboard's three rows of letters.
const US: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,./`";

/// What each usual layout has on those keys, with a space where it has no letter.
const LAYOUTS: [&str; 9] = [
    // Russian, and what Ukrainian and Belarusian change
    "йцукенгшщзхъфывапролджэячсмитьбю ё",
    "        ў  ї і        є",
    // The letters that only Serbian and Macedonian have
    "љњ         ђ      ј   ћ џ",
    // Greek
    " ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ",
    // Hebrew
    "  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ",
    // Arabic, and what Persian changes
    "ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظذ",
    "           چ  ی      کگ",
    // Korean
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ",
    // Thai
    "ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใฝ",
];

/// The character that a US keyboard has on the key which types a letter of another alphabet.
pub(super) fn on_us_keyboard(letter: char) -> Option<char> {
    let letter = letter.to_lowercase().next().filter(|it| !it.is_ascii())?;
    LAYOUTS.iter().find_map(|layout| layout.chars().zip(US.chars()).find(|it| it.0 == letter)).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wasd_and_c_are_where_they_are_in_each_alphabet() {
        for typed in ["цфывс", "ЦФІВС", "ςασδψ", "صشسيؤ", "ㅈㅁㄴㅇㅊ", "ไฟหกแ"] {
            assert_eq!(String::from_iter(typed.chars().filter_map(on_us_keyboard)), "wasdc", "{typed}");
        }
        assert_eq!(String::from_iter("שדגב".chars().filter_map(on_us_keyboard)), "asdc");
        assert_eq!([' ', 'é'].map(on_us_keyboard), [None; 2]);
    }
}
