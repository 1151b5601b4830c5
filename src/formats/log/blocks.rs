//! A file's text, a block at a time.

use crate::error::Result;
use crate::formats::foreign::refuse_binary;
use crate::formats::text::{encoding_of, with_line_feeds};
use crate::limits;
use crate::log::UNDECODABLE;
use crate::runtime::Progress;
use encoding_rs::{Decoder, Encoding, UTF_8};

const BLOCK: usize = 1 << 20;

/// Fills a buffer with a file's bytes, from an offset on.
pub type Fetch<'a> = &'a dyn Fn(usize, &mut [u8]) -> Result<()>;

#[derive(Clone, Copy)]
pub struct File<'a> {
    size: usize,
    fetch: Fetch<'a>,
    /// The encoding that its byte-order mark names.
    marked: Option<&'static Encoding>,
}

impl<'a> File<'a> {
    pub fn new(size: u64, fetch: Fetch<'a>) -> Result<Self> {
        let size = limits::FILE_BYTES.check(size)?;
        let mut first = vec![0; size.min(256)];
        fetch(0, &mut first)?;
        refuse_binary(&first)?;
        Ok(Self { size, fetch, marked: Encoding::for_bom(&first).map(|found| found.0) })
    }

    /// About how many bytes its text takes.
    pub fn text_size(&self) -> u64 {
        self.size as u64 / if self.marked.is_none_or(|encoding| encoding == UTF_8) { 1 } else { 2 }
    }

    pub fn blocks(&self, progress: Progress<'a>) -> Blocks<'a> {
        let decoder = self.marked.map(Encoding::new_decoder_with_bom_removal);
        Blocks { file: *self, offset: Some(0), decoder, bytes: Vec::new(), pending: String::new(), progress }
    }

    /// All of the text, or more than `length` bytes of it.
    pub fn head(&self, length: usize) -> Result<String> {
        let (mut head, mut blocks) = (String::new(), self.blocks(Progress::none()));
        while head.len() <= length
            && let Some(block) = blocks.next()
        {
            head += &block?;
        }
        Ok(head)
    }
}

/// Blocks end between words, and the last ends a line.
pub struct Blocks<'a> {
    file: File<'a>,
    /// None after the last block.
    offset: Option<usize>,
    /// None while all has been ASCII.
    decoder: Option<Decoder>,
    bytes: Vec<u8>,
    /// What was decoded after the end of the previous block.
    pending: String,
    progress: Progress<'a>,
}

impl Blocks<'_> {
    fn read(&mut self, start: usize) -> Result<String> {
        let File { size, fetch, .. } = self.file;
        self.progress.report(start as f64 / size.max(1) as f64)?;
        let (end, mut text) = (size.min(start + BLOCK), std::mem::take(&mut self.pending));
        self.bytes.resize(end - start, 0);
        fetch(start, &mut self.bytes)?;
        if self.decoder.is_none() {
            self.decoder =
                encoding_of(&self.bytes, end == size).map(Encoding::new_decoder_without_bom_handling);
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        text.reserve(decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or(0));
        if let (.., true) = decoder.decode_to_string(&self.bytes, &mut text, end == size) {
            text = text.replace(char::REPLACEMENT_CHARACTER, UNDECODABLE);
        }
        if end == size {
            text.push('\n');
        } else {
            self.offset = Some(end);
        }
        let last = text.bytes().rposition(|byte| b"\n\t ,;|".contains(&byte));
        self.pending = text.split_off(last.map_or(text.len(), |last| last + 1));
        Ok(with_line_feeds(text.into()).into_owned())
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Result<String>> {
        self.offset.take().map(|start| self.read(start))
    }
}
