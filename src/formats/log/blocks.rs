//! A file's text, a block at a time.

use crate::error::Result;
use crate::formats::text::{encoding_of, plain_text};
use crate::limits;
use crate::runtime::Progress;
use encoding_rs::{Decoder, Encoding, UTF_8};

const BLOCK: usize = 1 << 20;

/// Fills a buffer with a file's bytes, from an offset on.
pub type Fetch<'a> = &'a dyn Fn(usize, &mut [u8]) -> Result<()>;

#[derive(Clone, Copy)]
pub struct File<'a> {
    size: usize,
    fetch: Fetch<'a>,
    encoding: &'static Encoding,
    /// The length of the byte-order mark.
    mark: usize,
}

impl<'a> File<'a> {
    pub fn new(size: u64, fetch: Fetch<'a>) -> Result<Self> {
        let size = limits::FILE_BYTES.check(size)?;
        let mut first = vec![0; size.min(256)];
        fetch(0, &mut first)?;
        let (encoding, mark) = encoding_of(&first)?;
        Ok(Self { size, fetch, encoding, mark })
    }

    /// About how many bytes its text takes.
    pub fn text_size(&self) -> u64 {
        self.size as u64 / if self.encoding == UTF_8 { 1 } else { 2 }
    }

    pub fn blocks(&self, progress: Progress<'a>) -> Blocks<'a> {
        let utf16 = (self.encoding != UTF_8).then(|| self.encoding.new_decoder_without_bom_handling());
        Blocks { file: *self, offset: Some(self.mark), utf16, pending: Vec::new(), progress }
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
    utf16: Option<Decoder>,
    /// What was fetched after the end of the previous block.
    pending: Vec<u8>,
    progress: Progress<'a>,
}

impl Blocks<'_> {
    fn read(&mut self, start: usize) -> Result<String> {
        let (File { size, fetch, .. }, held) = (self.file, self.pending.len());
        self.progress.report(start as f64 / size.max(1) as f64)?;
        let end = size.min(start + BLOCK);
        self.pending.resize(held + end - start, 0);
        fetch(start, &mut self.pending[held..])?;
        if let Some(decoder) = &mut self.utf16 {
            let mut text = String::with_capacity(2 * BLOCK);
            _ = decoder.decode_to_string(&self.pending[held..], &mut text, end == size);
            self.pending.splice(held.., text.into_bytes());
        }
        if end == size {
            self.pending.push(b'\n');
        } else {
            self.offset = Some(end);
        }
        let last = self.pending.iter().rposition(|byte| b"\n\t ,;|".contains(byte));
        let length = last.map_or(self.pending.len(), |last| last + 1);
        let text = plain_text(&self.pending[..length]).into_owned();
        self.pending.drain(..length);
        Ok(text)
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Result<String>> {
        self.offset.take().map(|start| self.read(start))
    }
}
