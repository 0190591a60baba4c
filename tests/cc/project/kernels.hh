#pragma once

const int FACTOR = 3;

void scale(int *on_device, int count);
