"""Proofs that a puzzle has no solution: certificates, their checker, and theorems for Coq."""
