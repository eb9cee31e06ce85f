"""Ops on graphs, trees and sparse rows."""
