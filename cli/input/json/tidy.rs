//! JSON as people paste and edit it.

/// Mends what pasting and editing by hand do to JSON outside its strings: Unicode spaces, minus
/// signs and quotes, `//` comments and trailing commas. Every character keeps its line and column.
pub fn tidied(json: &str) -> String {
    let mut tidy = String::with_capacity(json.len());
    let mut characters = json.trim_end().chars().peekable();
    let mut comma = None;
    while let Some(character) = characters.next() {
        match character {
            '"' | '“' | '”' => {
                tidy.push('"');
                while let Some(inner) = characters.next() {
                    let is_end = inner == '"' || (character != '"' && matches!(inner, '“' | '”'));
                    tidy.push(if is_end { '"' } else { inner });
                    tidy.extend(characters.next_if(|_| inner == '\\'));
                    if is_end {
                        break;
                    }
                }
                comma = None;
            }
            '/' if characters.peek() == Some(&'/') => {
                while characters.next_if(|&next| next != '\n').is_some() {}
            }
            '\n' => tidy.push('\n'),
            _ if character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}') => {
                tidy.push(' ')
            }
            _ => {
                if let (Some(comma), ']' | '}') = (comma, character) {
                    tidy.replace_range(comma..=comma, " ");
                }
                // `[,]` lacks its values, and is no empty list.
                let is_after_value = || !tidy.trim_end().ends_with(['[', '{']);
                comma = (character == ',' && is_after_value()).then_some(tidy.len());
                tidy.push(if matches!(character, '−' | '–') { '-' } else { character });
            }
        }
    }
    tidy
}
