"""One step of the cell, on numbers that are easy to know again in a debugger."""

import torch

import lltm_cpp

B, I, S = 2, 4, 3
c = torch.arange(float(B * S)).view(B, S)
weights, bias = torch.ones(3 * S, S + I), torch.zeros(3 * S)
lltm_cpp.lltm_cell(torch.ones(B, I), weights, bias, torch.zeros(B, S), c)
