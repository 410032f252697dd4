package io.reverbs.samples.store;

/** An entry of a listing. */
public record Blob(Digest digest, long size) {}
