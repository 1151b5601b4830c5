//! The words of a `.pomdp` file. Line breaks mean nothing, `#` starts a comment, and `:` and `*` stand alone.

use crate::error::{Error, Result};
use crate::formats::text::{number, syntax};
use crate::numeric::words::quoted;

#[derive(Clone)]
pub struct Tokens<'a> {
    /// The next word; empty at the end of the file.
    pub word: &'a str,
    /// The line of `word`, or at the end that of the last word.
    pub line: u32,
    /// The first line with a number such as `.5`, which the solvers refuse.
    pub bare_point: Option<u32>,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { word: "", line: 1, bare_point: None, rest: text };
        tokens.take();
        tokens
    }

    /// Returns the next word and moves past it.
    pub fn take(&mut self) -> &'a str {
        let (mut line, mut in_comment) = (self.line, false);
        let rest = self.rest.trim_start_matches(|letter: char| {
            line += u32::from(letter == '\n');
            in_comment = letter == '#' || (in_comment && letter != '\n');
            in_comment || is_space(letter)
        });
        let end = rest.find(|letter| matches!(letter, ':' | '*' | '#') || is_space(letter));
        let (word, rest) = rest.split_at(end.map_or(rest.len(), |end| end.max(1)));
        if !word.is_empty() {
            self.line = line;
        }
        self.rest = rest;
        std::mem::replace(&mut self.word, word)
    }

    /// Moves past the next word if it is this one.
    pub fn eat(&mut self, word: &str) -> bool {
        self.word == word && self.take() == word
    }

    /// Whether the file ends here or a new statement begins: a word and a colon, or `start include:` and the like.
    pub fn at_statement(&self) -> bool {
        let mut ahead = self.clone();
        match ahead.take() {
            "" => true,
            "start" if ahead.eat("include") || ahead.eat("exclude") => ahead.word == ":",
            _ => ahead.word == ":",
        }
    }

    /// Takes a statement's keyword and its colon. `start include` and `start exclude` give their second word.
    pub fn keyword(&mut self) -> Result<&'a str> {
        if !self.at_statement() {
            return Err(self.expected("a keyword and a colon, such as \"states:\" or \"T:\""));
        }
        let mut keyword = self.take();
        if self.word != ":" {
            keyword = self.take();
        }
        self.take();
        Ok(keyword)
    }

    /// Takes a number if one is next. Its sign may stand apart.
    pub fn number(&mut self) -> Option<f64> {
        let mut ahead = self.clone();
        let negative = ahead.eat("-");
        if !negative {
            ahead.eat("+");
        }
        let value = number(ahead.word)?;
        if ahead.take().trim_start_matches(['-', '+']).starts_with('.') {
            ahead.bare_point.get_or_insert(self.line);
        }
        *self = ahead;
        Some(if negative { -value } else { value })
    }

    /// Calls `each` with the numbers up to the next statement, each with its index and line. There must be `count` of them.
    pub fn numbers(
        &mut self,
        count: u64,
        shape: &dyn Fn() -> String,
        statement_line: u32,
        each: &mut dyn FnMut(u64, f64, u32) -> Result<()>,
    ) -> Result<()> {
        let mut found = 0;
        loop {
            let line = self.line;
            let Some(value) = self.number() else { break };
            if found < count {
                each(found, value, line).map_err(|error| error.at_line(line))?;
            }
            found += 1;
        }
        if found < count && !self.at_statement() {
            return Err(self.expected("a number"));
        }
        if found != count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(syntax(
                statement_line,
                format!("Expected {count} number{plural} ({}), found {found}.", shape()),
            ));
        }
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = if self.word.is_empty() { "the end of the file".to_owned() } else { quoted(self.word) };
        syntax(self.line, format!("Expected {what}, found {found}."))
    }
}

/// Files joined end to end can hold a byte-order mark in the middle.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}
