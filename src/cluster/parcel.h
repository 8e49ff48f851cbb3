/* What ranks send each other, as bytes. All are the same build, so plain structures go as they are. What is
   taken points into the cursor's bytes, or into the arena or interner that is given. */
#pragma once

#include "store/store.h"

void parcel_put_string(Buffer *parcel, const char *string);
const char *parcel_take_string(Cursor *parcel);

void parcel_put_error(Buffer *parcel, const Error *error);
void parcel_take_error(Cursor *parcel, Error *error, Interner *texts);

void parcel_put_settings(Buffer *parcel, const Settings *settings);
Settings parcel_take_settings(Cursor *parcel, Arena *arena);

/* Of a fit or a prior. Taking it binds the data in `dataset`, and leaves nothing pointing into the bytes. */
bool parcel_put_recipe(Buffer *parcel, const Recipe *recipe, Error *error);
bool parcel_take_recipe(Cursor *parcel, Recipe *recipe, Dataset *dataset, Arena *arena, Error *error);

void parcel_put_bookmark(Buffer *parcel, const Bookmark *bookmark);
Bookmark parcel_take_bookmark(Cursor *parcel, Arena *arena);

void parcel_put_delivery(Buffer *parcel, const Delivery *delivery);
/* It fills the band and the checkpoint, which may be used again and again. */
Delivery parcel_take_delivery(Cursor *parcel, Band *band, Buffer *checkpoint);

void parcel_put_ending(Buffer *parcel, const Ending *ending);
void parcel_take_ending(Cursor *parcel, Ending *ending, Interner *texts);
