//! Answers `__has_include` for the headers in memory, which the compiler knows by other names, or not at all.
//!
//! A macro may do the asking. Then each use is given the answer in the place of the header's name, and the macro
//! just passes that on. A name that comes from anywhere else, as in `__has_include(CONFIG)`, could be a local
//! header's. It is left standing without the question, which is an error if that condition is ever evaluated.
//!
//! ```text
//! #define HAS(name) __has_include(name)     #define HAS(name) (name)
//! #if HAS("tuning.h") && HAS(<cuda.h>)      #if HAS((1)) && HAS((CHEVRONS_HAS_cuda_h || __has_include(<cuda.h>)))
//! ```

use chevrons_compiler::cpp_text::{
    directive, header_name, is_in_word, lines, presence_macro, skip_space, tokens, without_comments,
};
use std::collections::HashSet;

pub const QUESTION: &str = "__has_include";
/// It is defined as nothing, and shows in the line that the compiler quotes.
const HINT: &str = "CHEVRONS_NEEDS_THE_HEADERS_NAME_WRITTEN_OUT";

/// A header's name, as a directive has it.
pub struct Asked<'a> {
    pub name: &'a str,
    pub is_quoted: bool,
    /// If so, the compiler would look beside whichever file uses the macro.
    pub is_in_macro: bool,
}

/// `__has_include`, and the macros that pass an argument to it.
pub struct Askers(HashSet<String>);

impl Askers {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Askers {
        let texts = Vec::from_iter(texts.map(without_comments));
        let all = texts.iter().flat_map(|it| lines(it));
        let mut definitions = Vec::from_iter(all.filter_map(|it| definition(it.1)));
        let mut askers = HashSet::from([QUESTION.to_owned()]);
        loop {
            let passes_on = |(word, rest)| askers.contains(word) && argument(rest).is_none();
            let found = definitions.extract_if(.., |it| words(it.1).any(passes_on));
            let found = Vec::from_iter(found.map(|it| it.0.to_owned()));
            if found.is_empty() {
                return Askers(askers);
            }
            askers.extend(found);
        }
    }

    /// `is_local` gives `None` if it cannot tell. The names of the other headers are added to `others`.
    pub fn answer(
        &self,
        text: &str,
        is_local: impl Fn(&Asked<'_>) -> Option<bool>,
        others: &mut Vec<String>,
    ) -> String {
        let (code, mut answered, mut copied) = (without_comments(text), String::new(), 0);
        for (offset, line) in lines(&code) {
            let condition = directive(line).filter(|it| matches!(it.0, "if" | "elif"));
            let body = definition(line).map(|it| it.1);
            let parameters = body.and_then(|it| it.strip_prefix('(')?.split(')').next());
            let parameters = Vec::from_iter(words(parameters.unwrap_or_default()).map(|it| it.0));
            let (at, mut last) = (|rest: &str| offset + line.len() - rest.len(), "");
            for (word, rest) in words(condition.map(|it| it.1).or(body).unwrap_or_default()) {
                let (start, asks) = (at(rest) - word.len(), self.0.contains(word));
                if start < copied || std::mem::replace(&mut last, word) == "defined" {
                    continue;
                }
                let is_written_out = |name| !words(name).any(|it| parameters.contains(&it.0));
                // The toolkit's headers have macros that ask, too. Those refuse the answer for a local header.
                let named = argument(rest)
                    .filter(|it| (asks || body.is_none()) && (it.1 || is_written_out(it.0)));
                let known = named.and_then(|(name, is_quoted, after)| {
                    let is_in_macro = body.is_some();
                    let asked = Asked {
                        name,
                        is_quoted,
                        is_in_macro,
                    };
                    Some((is_local(&asked)?, name, after))
                });
                // The `)` of the question closes each of these.
                let given = |answer: &str| match word {
                    QUESTION => format!("({answer}"),
                    _ => format!("{word}(({answer})"),
                };
                let (replacement, after) = match known {
                    Some((true, _, after)) => (given("1"), after),
                    Some((false, name, after)) if asks => {
                        others.push(name.into());
                        let answer = format!("{} || {QUESTION}(<{name}>)", presence_macro(name));
                        (given(&answer), after)
                    }
                    None if word == QUESTION => (HINT.into(), rest),
                    None if asks => (format!("{HINT} {word}"), rest),
                    _ => continue,
                };
                let breaks = "\\\n".repeat(text[start..at(after)].matches('\n').count());
                answered.extend([&text[copied..start], &replacement, &breaks]);
                copied = at(after);
            }
        }
        answered + &text[copied..]
    }
}

/// The name that a line defines, and the rest of the line.
fn definition(line: &str) -> Option<(&str, &str)> {
    words(directive(line).filter(|it| it.0 == "define")?.1).next()
}

/// Each word, with all that follows it.
fn words(code: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = tokens(code).filter(|it| it.1.starts_with(is_in_word));
    words.map(|(offset, word)| (word, &code[offset + word.len()..]))
}

/// The [`header_name`] after the opening parenthesis that some code starts with.
fn argument(code: &str) -> Option<(&str, bool, &str)> {
    header_name(skip_space(code).strip_prefix('(')?)
}

#[test]
fn every_question_is_answered_or_left_to_fail() {
    let cases = [
        (
            "#if __has_include(\"a.h\") && __has_include(<b.h>)",
            "#if (1) && (OTHER)",
        ),
        (
            "#if 1 /* see //\n */ && __has_include(<a.h>)",
            "#if 1 /* see //\n */ && (1)",
        ),
        ("#define HAS(x) __has_include(x)", "#define HAS(x) HINT(x)"),
        ("#define LACKS(x) !HAS(x)", "#define LACKS(x) !HINT HAS(x)"),
        ("#define HAS_A HAS(\\\n<a.h>)", "#define HAS_A HAS((1)\\\n)"),
        (
            "#elif LACKS(\"b.h\") || HAS_A",
            "#elif LACKS((OTHER)) || HAS_A",
        ),
        ("#if __has_include(CONFIG)", "#if HINT(CONFIG)"),
        (
            "#define IN(x) __has_include(<in/x.h>)",
            "#define IN(x) HINT(<in/x.h>)",
        ),
        (
            "#define HAS_C __has_include(\"c.h\")",
            "#define HAS_C HINT(\"c.h\")",
        ),
        ("#if TOOLKITS(\"a.h\")", "#if TOOLKITS((1))"),
    ];
    let unchanged = "
        #ifndef __has_include
        #define __has_include(x) 0
        #elif defined(__has_include) && defined HAS // __has_include(\"a.h\")
        #define LOG puts(\"a.h\"); puts(\"__has_include(<a.h>)\")\n";
    let (text, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let [text, expected] = [text, expected].map(|it| unchanged.to_owned() + &it.join("\n"));
    let is_local = |it: &Asked<'_>| (it.name != "c.h").then_some(it.name == "a.h");
    let mut others = Vec::new();
    let answered = Askers::of([&*text].into_iter()).answer(&text, is_local, &mut others);
    let other = "CHEVRONS_HAS_b_h || __has_include(<b.h>)";
    assert_eq!(
        answered.replace(HINT, "HINT").replace(other, "OTHER"),
        expected
    );
    assert_eq!(others, ["b.h", "b.h"]);
}
